// Allocates known amounts through `new` and a container, for the reports of a malloc trace.
#include <vector>

#include "spin.h"

static void *volatile sink;

FRAME void leak()
{
    sink = new char[30000]; // line: leak
}

FRAME void churn()
{
    for (int i = 0; i < 1000; i++) {
        auto *number = new long; // line: churn
        sink = number;
        delete number;
    }
}

FRAME void hold()
{
    std::vector<char> large(5000000); // line: hold
    sink = large.data();
}

int main()
{
    hold();
    churn();
    leak();
    NO_TAIL_CALL();
}
