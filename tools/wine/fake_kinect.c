/* A stand-in for Kinect20.dll that counts references. It shows whatever the checks put in `fake`.
 *
 * Objects are never freed, so a call on a released one is counted instead of crashing. Method numbers are the
 * positions in the SDK's interfaces, and any other method is a null pointer. */
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { N_BODIES = 6, N_JOINTS = 25, N_METHODS = 20 };

typedef struct { int type; float x, y, z; int state; } Joint;
typedef struct { UINT64 id; Joint joints[N_JOINTS]; } Slot; /* An id of 0 is nobody. */
typedef struct { void **methods; int references; Slot slot; } Object;

__declspec(dllexport) struct {
    int plugged, new_frame;
    HRESULT failure;
    int is_open, alive, misuses, frames_held;
    INT64 ticks;
    float floor[4];
    Slot slots[N_BODIES];
} fake;

static void *sensor_methods[], *source_methods[], *reader_methods[], *frame_methods[], *body_methods[];

static HRESULT use(Object *self) {
    if (self->references > 0) return S_OK;
    fake.misuses++;
    return E_UNEXPECTED;
}

static HRESULT create(void **methods, Object **out) {
    *out = calloc(1, sizeof(Object));
    (*out)->methods = methods;
    (*out)->references = 1;
    fake.alive++;
    return S_OK;
}

static HRESULT query_interface(Object *self, REFIID id, void **out) { *out = NULL; use(self); return E_NOINTERFACE; }
static ULONG add_reference(Object *self) { return use(self) ? 0 : ++self->references; }

static ULONG release(Object *self) {
    if (use(self) || --self->references) return self->references;
    fake.alive--;
    if (self->methods == frame_methods) fake.frames_held--;
    return 0;
}

static HRESULT open_sensor(Object *self) { fake.is_open = 1; return use(self); }
static HRESULT close_sensor(Object *self) { fake.is_open = 0; return use(self); }
static HRESULT is_available(Object *self, BOOLEAN *out) { *out = fake.is_open && fake.plugged; return use(self); }
static HRESULT frame_source(Object *self, Object **out) { create(source_methods, out); return use(self); }
static HRESULT open_reader(Object *self, Object **out) { create(reader_methods, out); return use(self); }

/* As in the SDK, no frame comes while the last one is still held. */
static HRESULT latest_frame(Object *self, Object **out) {
    if (fake.failure) return fake.failure;
    if (!fake.is_open || !fake.plugged || !fake.new_frame || fake.frames_held) return E_PENDING;
    fake.new_frame = 0;
    fake.frames_held++;
    create(frame_methods, out);
    return use(self);
}

static HRESULT refresh_bodies(Object *self, UINT capacity, Object **bodies) {
    if (capacity != N_BODIES) return E_INVALIDARG;
    for (int i = 0; i < N_BODIES; i++) {
        if (bodies[i]) use(bodies[i]); else create(body_methods, &bodies[i]);
        bodies[i]->slot = fake.slots[i];
    }
    return use(self);
}

static HRESULT floor_plane(Object *self, float *out) { memcpy(out, fake.floor, sizeof fake.floor); return use(self); }
static HRESULT relative_time(Object *self, INT64 *out) { *out = fake.ticks; return use(self); }
static HRESULT tracking_id(Object *self, UINT64 *out) { *out = self->slot.id; return use(self); }
static HRESULT is_tracked(Object *self, BOOLEAN *out) { *out = self->slot.id != 0; return use(self); }

static HRESULT get_joints(Object *self, UINT capacity, Joint *out) {
    if (capacity != N_JOINTS) return E_INVALIDARG;
    memcpy(out, self->slot.joints, sizeof self->slot.joints);
    return use(self);
}

#define COUNTED [0] = query_interface, [1] = add_reference, [2] = release
static void *sensor_methods[N_METHODS] = {
    COUNTED, [6] = open_sensor, [7] = close_sensor, [9] = is_available, [12] = frame_source};
static void *source_methods[N_METHODS] = {COUNTED, [8] = open_reader};
static void *reader_methods[N_METHODS] = {COUNTED, [6] = latest_frame};
static void *frame_methods[N_METHODS] = {COUNTED, [3] = refresh_bodies, [4] = floor_plane, [5] = relative_time};
static void *body_methods[N_METHODS] = {COUNTED, [3] = get_joints, [14] = tracking_id, [15] = is_tracked};

__declspec(dllexport) HRESULT GetDefaultKinectSensor(Object **out) { return create(sensor_methods, out); }
