// Zones that are named after C++ functions, and an exception that leaves one.
#include <dogfish.h>

namespace
{
struct Ship {
    const char *update(int) const
    {
        DOGFISH_FUNCTION();
        return "";
    }
    void update() const
    {
        DOGFISH_FUNCTION();
    }
};
} // namespace

struct Rock {
    static void update()
    {
        DOGFISH_FUNCTION();
        throw 1;
    }
};

template <typename T> static void scale(T)
{
    DOGFISH_FUNCTION();
}

int main()
{
    DOGFISH_FUNCTION();
    Ship().update(1);
    Ship().update();
    scale(1);
    scale(1.0);
    try {
        Rock::update();
    } catch (int) {
        return 0;
    }
    return 1;
}
