#include "common.cuh"

struct __align__(16) Particle {
    float x, y, z, mass, vx, vy, vz;
    unsigned bounces;
};

KERNEL particles(int n, float dt, Particle* __restrict__ ps) {
    int id = global_id();
    if (id >= n) return;
    Particle p = ps[id];
    float drag = 1.0f - 0.1f * dt / p.mass;
    p.vx *= drag;
    p.vy = p.vy * drag - 9.81f * dt;
    p.vz *= drag;
    p.x += p.vx * dt;
    p.y += p.vy * dt;
    p.z += p.vz * dt;
    if (p.y < 0) {
        p.y = -p.y;
        p.vy *= -0.8f;
        p.bounces++;
    }
    ps[id] = p;
}
