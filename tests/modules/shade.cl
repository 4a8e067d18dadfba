// Scales the green byte of some pixels. It is both OpenCL C and HIP.
#ifdef __HIP__
#define kernel extern "C" __attribute__((__global__))
#define global
#endif

kernel void shade(global const unsigned *pixels, global float *out, int width, float scale) {
    int x = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
    if (x < width) {
        unsigned pixel = pixels[x];
        out[x] = (float)((pixel >> 8) & 0xff) * scale;
    }
}
