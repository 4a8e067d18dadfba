// SHA-256 of one 64-byte block for each work-item. `sha256.s` is this kernel as clang 22 compiles it:
//
//     clang --offload-arch=gfx900 --cuda-device-only -nogpuinc -nogpulib -fuse-cuid=none -fno-ident -O3 -S sha256.hip -o sha256.s

typedef unsigned int uint;

#define ROTATE(x, n) ((x) >> (n) | (x) << (32 - (n)))

extern "C" __attribute__((global)) void sha256(uint *__restrict digests, const uint *__restrict blocks, const uint *__restrict k) {
    uint item = __builtin_amdgcn_workgroup_id_x() * 256 + __builtin_amdgcn_workitem_id_x();
    uint w[16], s[8];
    for (int i = 0; i < 16; i++) w[i] = __builtin_bswap32(blocks[16 * item + i]);
    for (int i = 0; i < 8; i++) s[i] = digests[8 * item + i];
    uint a = s[0], b = s[1], c = s[2], d = s[3], e = s[4], f = s[5], g = s[6], h = s[7];

#pragma nounroll
    for (int round = 0; round < 64; round += 16) {
#pragma unroll
        for (int i = 0; i < 16; i++) {
            uint t1 = h + (ROTATE(e, 6) ^ ROTATE(e, 11) ^ ROTATE(e, 25)) + ((e & f) ^ (~e & g)) + k[round + i] + w[i];
            uint t2 = (ROTATE(a, 2) ^ ROTATE(a, 13) ^ ROTATE(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
            h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
            uint x = w[(i + 1) % 16], y = w[(i + 14) % 16];
            w[i] += (ROTATE(x, 7) ^ ROTATE(x, 18) ^ x >> 3) + w[(i + 9) % 16] + (ROTATE(y, 17) ^ ROTATE(y, 19) ^ y >> 10);
        }
    }

    uint result[8] = {a, b, c, d, e, f, g, h};
    for (int i = 0; i < 8; i++) digests[8 * item + i] = s[i] + result[i];
}
