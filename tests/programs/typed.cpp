// Never run: a seed for fuzzing, with many kinds of DWARF in a few kilobytes.
namespace game
{
class base
{
    long id;

  public:
    virtual long step()
    {
        return id++;
    }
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
};
} // namespace game

typedef game::node<double> item;
extern item *first;
item *first, all[4];

static inline double weigh(const item &one)
{
    return one.value * one.flags.kind * (int)one.modes[1][one.flags.age % 3];
}

extern "C" double _start(item *list, int count)
{
    double sum = 0;
    for (item *one = list ? list : first; one; one = one->next)
        sum += [&] { return weigh(*one) + (double)one->step(); }();
    for (int i = 0; i < count; i++)
        all[i].value += sum;
    return sum;
}
