// A scene graph that is updated and drawn in each frame. Each numbered file is one way
// to store it, and both draw the same. docs/examples.md is the guide.
#pragma once

#include <cstddef>
#include <vector>

typedef float Vector __attribute__((vector_size(16)));

struct Matrix {
    Vector columns[4];
};

inline Vector operator*(const Matrix &matrix, Vector vector)
{
    return matrix.columns[0] * vector[0] + matrix.columns[1] * vector[1] +
           matrix.columns[2] * vector[2] + matrix.columns[3] * vector[3];
}

inline Matrix operator*(const Matrix &left, const Matrix &right)
{
    return {{left * right.columns[0], left * right.columns[1], left * right.columns[2],
             left * right.columns[3]}};
}

// The camera looks along z, and sees what lies within a narrow pyramid.
inline bool is_in_view(const Matrix &world)
{
    Vector position = world.columns[3];
    return __builtin_fabsf(position[0]) + __builtin_fabsf(position[1]) < 0.2F * position[2];
}

// An object as a level's file lists it. The root comes first, and the others in no useful order.
struct Record {
    size_t parent; // the index of its record
    Matrix local;  // where it is, seen from its parent
    size_t vertex_count;
};

struct Scene;

Scene *scene_load(const std::vector<Record> &records);
// Places the root, and with it every object in the world.
void scene_update(Scene *scene, const Matrix &root);
// Draws the objects in view, and returns how many vertices they have.
size_t scene_draw(const Scene *scene);
void scene_free(Scene *scene);
