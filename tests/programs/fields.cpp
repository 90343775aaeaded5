// As fields.c, for classes. With -DSECOND_UNIT it gives the unit that alone describes `Remote`.
#include <vector>

#define ALONE extern "C" __attribute__((noinline, used))
#define INLINED __attribute__((always_inline))

// NOLINTBEGIN(misc-non-private-member-variables-in-classes): their layout is the subject
struct Remote {
    virtual ~Remote();
    long weight;
};

#ifdef SECOND_UNIT
Remote::~Remote() = default;
#else

namespace geo
{

struct Point {
    double x, y;
    INLINED double height() const
    {
        return y;
    }
};

struct Shape {
    virtual long area() const
    {
        return id;
    }
    long id = 0;
    static int count;
};

struct Tinted {
    long colour = 0;
    INLINED long tint() const
    {
        return colour;
    }
};

struct Circle : Shape, Tinted {
    Point centre;
    std::vector<Circle *> neighbours;
};

template <typename Item> struct Box {
    char mark;
    Item item;
};

} // namespace geo

geo::Circle made_here;

// touches: geo::Circle::id
ALONE long of_base(const geo::Circle &circle)
{
    return circle.id;
}

// touches: geo::Circle::colour
ALONE long of_inlined_second_base(const geo::Circle *circle)
{
    return circle->tint();
}

// touches: geo::Circle::centre
ALONE double of_inlined_member(const geo::Circle *circle)
{
    return circle->centre.height();
}

// touches: geo::Circle::neighbours, geo::Circle *, geo::Circle::centre
ALONE double of_range_loop(const geo::Circle &circle)
{
    double sum = 0;
    for (const geo::Circle *other : circle.neighbours)
        sum += other->centre.x;
    return sum;
}

// touches: geo::Circle::neighbours, geo::Circle *, geo::Circle::id
ALONE long of_vector_index(const geo::Circle &circle, long i)
{
    return circle.neighbours[i]->id;
}

// touches: geo::Box<double>::item
ALONE double of_template(const geo::Box<double> *boxes, long i)
{
    return boxes[i + 1].item;
}

// touches: Remote::weight
ALONE long of_class_of_another_unit(const Remote *remote)
{
    return remote->weight;
}

// touches: geo::Shape::vtable pointer, __vtbl_ptr_type
ALONE long of_virtual_call(const geo::Shape *shape)
{
    return shape->area();
}

int main()
{
}
#endif
// NOLINTEND(misc-non-private-member-variables-in-classes)
