// What is selected of the kernel's types has the kernel's layout, as libbpf reads both.
#include <bpf/btf.h>

#include "capture/bpf/btf.h"
#include "unit.h"

#define AUTO_BTF CLEANUP(free_btf)

static void free_btf(struct btf **btf)
{
    btf__free(*btf);
}

static struct bytes bytes_of(const struct btf *btf)
{
    uint32_t size;
    const uint8_t *data = btf__raw_data(btf, &size);
    return (struct bytes){data, size};
}

static struct btf *object_naming(const char *name)
{
    struct btf *btf = btf__new_empty();
    btf__add_struct(btf, name, 0);
    return btf;
}

static struct btf *small_kernel(void)
{
    struct btf *btf = btf__new_empty();
    int other = btf__add_struct(btf, "other", 0);
    int number = btf__add_int(btf, "int", 4, BTF_INT_SIGNED);
    int prototype = btf__add_func_proto(btf, number);
    btf__add_func_param(btf, "count", number);
    btf__add_func(btf, "task", BTF_FUNC_GLOBAL, prototype);
    int state = btf__add_enum(btf, "state", 4);
    btf__add_enum_value(btf, "ASLEEP", 1000);
    int row = btf__add_array(btf, number, btf__add_const(btf, state), 3);
    int pointer = btf__add_ptr(btf, other);
    btf__add_struct(btf, "task", 32);
    btf__add_field(btf, "states", row, 0, 0);
    btf__add_field(btf, "flag", number, 97, 1);
    btf__add_field(btf, "other", pointer, 128, 0);
    return btf;
}

static void assert_same_type(const struct btf *ours, uint32_t own_id, const struct btf *kernel,
                             uint32_t id)
{
    const struct btf_type *own = btf__type_by_id(ours, btf__resolve_type(ours, own_id));
    const struct btf_type *type = btf__type_by_id(kernel, btf__resolve_type(kernel, id));
    assert_int_equal(own->info, type->info);
    assert_string_equal(btf__name_by_offset(ours, own->name_off),
                        btf__name_by_offset(kernel, type->name_off));
    if (btf_is_ptr(type))
        return;
    if (btf_is_array(type)) {
        assert_int_equal(btf_array(own)->nelems, btf_array(type)->nelems);
        assert_same_type(ours, btf_array(own)->type, kernel, btf_array(type)->type);
        return;
    }
    assert_int_equal(own->size, type->size);
    for (int i = 0; btf_is_enum(type) && i < btf_vlen(type); i++)
        assert_int_equal(btf_enum(own)[i].val, btf_enum(type)[i].val);
    for (int i = 0; btf_is_composite(type) && i < btf_vlen(type); i++) {
        const struct btf_member *a = btf_members(own) + i, *b = btf_members(type) + i;
        assert_int_equal(a->offset, b->offset);
        assert_string_equal(btf__name_by_offset(ours, a->name_off),
                            btf__name_by_offset(kernel, b->name_off));
        assert_same_type(ours, a->type, kernel, b->type);
    }
}

static struct btf *select_and_compare(const struct btf *kernel, const char *asked, const char *name)
{
    AUTO_BTF struct btf *object = object_naming(asked);
    AUTO_BUFFER struct buffer file = {0};
    assert_true(btf_select(bytes_of(kernel), bytes_of(object), &file));
    struct btf *ours = btf__new(file.data, (uint32_t)file.size);
    assert_non_null(ours);
    int own_id = btf__find_by_name_kind(ours, name, BTF_KIND_STRUCT);
    assert_true(own_id > 0);
    assert_same_type(ours, own_id, kernel, btf__find_by_name_kind(kernel, name, BTF_KIND_STRUCT));
    return ours;
}

TEST(a_struct_comes_with_what_it_contains_and_no_more)
{
    AUTO_BTF struct btf *kernel = small_kernel();
    AUTO_BTF struct btf *ours = select_and_compare(kernel, "task___old", "task");
    assert_true(btf__find_by_name(ours, "other") < 0);
    assert_true(btf__find_by_name_kind(ours, "task", BTF_KIND_FUNC) < 0);
}

TEST(the_running_kernel_s_task_keeps_its_layout)
{
    AUTO_BTF struct btf *kernel = btf__parse_raw("/sys/kernel/btf/vmlinux");
    if (!kernel) {
        print_message("this kernel has no BTF\n");
        skip();
    }
    btf__free(select_and_compare(kernel, "task_struct", "task_struct"));
}

TEST(mutations_do_no_harm)
{
    AUTO_BTF struct btf *kernel = small_kernel();
    AUTO_BTF struct btf *object = object_naming("task");
    struct bytes whole = bytes_of(kernel);
    uint64_t seed = 1;
    size_t selected = 0;
    for (int i = 0; i < 2000; i++) {
        AUTO_FREE uint8_t *copy = memcpy(memory_resize(NULL, whole.size), whole.data, whole.size);
        random_mutate(&seed, copy, whole.size);
        AUTO_BUFFER struct buffer file = {0};
        selected += btf_select((struct bytes){copy, whole.size}, bytes_of(object), &file);
    }
    assert_in_range(selected, 100, 1900);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_struct_comes_with_what_it_contains_and_no_more),
        cmocka_unit_test(the_running_kernel_s_task_keeps_its_layout),
        cmocka_unit_test(mutations_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
