// Methods of a class, of its instances and of a category, on the GNU runtime alone.
#include "spin.h"

id class_createInstance(Class kind, size_t extra_bytes);

__attribute__((objc_root_class))
@interface Shape {
    Class isa;
}
+ (id)make;
- (void)scaleBy:(int)factor around:(int)centre;
@end

@interface Shape (Drawing)
- (void)draw;
- (void)draw_at:(int)place;
@end

@implementation Shape
+ (id)make
{
    SPIN_US(20000);
    return class_createInstance(self, 0);
}
- (void)scaleBy:(int)factor around:(int)centre
{
    SPIN_US(factor * centre);
}
@end

@implementation Shape (Drawing)
- (void)draw
{
    SPIN_US(20000);
}
- (void)draw_at:(int)place
{
    SPIN_US(place);
}
@end

int main(void)
{
    Shape *shape = [Shape make];
    [shape scaleBy:100 around:200];
    [shape draw];
    [shape draw_at:20000];
    return 0;
}
