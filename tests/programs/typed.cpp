// Never run: a seed for fuzzing, with many kinds of DWARF in a few kilobytes.
namespace game
{
struct base {
    virtual int step() = 0;
    long id;
};

template <class T> struct node : base {
    struct {
        unsigned kind : 3, age : 9;
    } flags;
    union {
        T value;
        const char *text;
    };
    enum class mode : char { off, on } modes[2][3];
    node *next;
    int (*hook)(node &);
    int node::*member;

    int step() override
    {
        return flags.age++ + (int)modes[1][id];
    }
};
} // namespace game

typedef game::node<double> item;
extern item *first;
item *first, all[4];

static inline double weigh(const item &one)
{
    return one.value * one.flags.kind;
}

extern "C" double _start(item *list, int count)
{
    double sum = 0;
    for (item *one = list ? list : first; one; one = one->next)
        sum += [&] { return weigh(*one) + one->step(); }();
    for (int i = 0; i < count; i++)
        all[i].value += sum;
    return sum;
}
