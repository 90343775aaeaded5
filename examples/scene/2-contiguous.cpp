// Stage 2: what every frame needs lies in arrays, in the order in which it is used. The rest of an
// object is touched only when it is drawn.
#include "scene.h"

#include <cstdint>
#include <cstdio>

struct Node {
    Node(const Record &record, size_t number) : vertices(record.vertex_count)
    {
        std::snprintf(name, sizeof name, "object %zu", number);
    }
    virtual ~Node() = default;
    virtual size_t draw() const
    {
        return vertices.size();
    }

    std::vector<Vector> vertices;
    int layer = 0;
    bool is_selected = false, casts_shadow = true, is_static = false;
    char name[60];
};

// An object has the same index in the first four. They run level by level, so a parent is always
// updated before its children.
struct Scene {
    std::vector<Matrix> locals, worlds;
    std::vector<uint32_t> parents;
    std::vector<Node *> nodes;
    std::vector<const Node *> in_view;
};

Scene *scene_load(const std::vector<Record> &records)
{
    std::vector<std::vector<size_t>> children(records.size());
    for (size_t n = 1; n < records.size(); n++)
        children[records[n].parent].push_back(n);

    auto *scene = new Scene;
    std::vector<size_t> order = {0};
    scene->parents = {0};
    for (uint32_t index = 0; index < order.size(); index++) {
        size_t n = order[index];
        scene->locals.push_back(records[n].local);
        scene->nodes.push_back(new Node(records[n], n));
        order.insert(order.end(), children[n].begin(), children[n].end());
        scene->parents.resize(order.size(), index);
    }
    scene->worlds.resize(order.size());
    return scene;
}

void scene_update(Scene *scene, const Matrix &root)
{
    scene->in_view.clear();
    scene->worlds[0] = root;
    for (size_t n = 1; n < scene->worlds.size(); n++) {
        scene->worlds[n] = scene->worlds[scene->parents[n]] * scene->locals[n];
        if (is_in_view(scene->worlds[n]))
            scene->in_view.push_back(scene->nodes[n]);
    }
}

size_t scene_draw(const Scene *scene)
{
    size_t vertices = 0;
    for (const Node *node : scene->in_view)
        vertices += node->draw();
    return vertices;
}

void scene_free(Scene *scene)
{
    for (Node *node : scene->nodes)
        delete node;
    delete scene;
}
