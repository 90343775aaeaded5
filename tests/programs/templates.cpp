// A function whose name is mostly what the standard library adds to the types in it.
#include <map>
#include <string>
#include <vector>

#include "spin.h"

template <typename Table> FRAME void search(const Table &table)
{
    KEEP(&table);
    SPIN_US(30000);
}

int main()
{
    search(std::map<std::string, std::vector<int>>());
    return 0;
}
