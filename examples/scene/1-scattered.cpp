// Stage 1: each object is allocated alone, with all that belongs to it, and points to its children.
#include "scene.h"

#include <cstdio>

struct Node {
    Node(const Record &record, size_t number) : local(record.local), vertices(record.vertex_count)
    {
        std::snprintf(name, sizeof name, "object %zu", number);
    }
    virtual ~Node() = default;
    virtual size_t draw() const
    {
        return vertices.size();
    }

    void update_children(std::vector<const Node *> &in_view);

    bool is_selected = false;
    Matrix local;
    char name[60];
    Node *parent = nullptr;
    bool casts_shadow = true;
    Matrix world = {};
    int layer = 0;
    std::vector<Vector> vertices;
    bool is_static = false;
    std::vector<Node *> children;
};

void Node::update_children(std::vector<const Node *> &in_view)
{
    for (Node *child : children) {
        child->world = world * child->local;
        if (is_in_view(child->world))
            in_view.push_back(child);
        child->update_children(in_view);
    }
}

struct Scene {
    std::vector<Node *> nodes;
    std::vector<const Node *> in_view;
};

Scene *scene_load(const std::vector<Record> &records)
{
    auto *scene = new Scene;
    for (size_t n = 0; n < records.size(); n++)
        scene->nodes.push_back(new Node(records[n], n));
    for (size_t n = 1; n < records.size(); n++) {
        Node *node = scene->nodes[n];
        node->parent = scene->nodes[records[n].parent];
        node->parent->children.push_back(node);
    }
    return scene;
}

void scene_update(Scene *scene, const Matrix &root)
{
    scene->in_view.clear();
    scene->nodes[0]->world = root;
    scene->nodes[0]->update_children(scene->in_view);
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
