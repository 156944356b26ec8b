// Follows a "#version" line and the definitions of FINE, SELECTING, STRIDE (the samples along a side of a pixel)
// and SAMPLES (how many of those to use).
uniform sampler2D codes;   // 0 for nothing, 1 for the mesh, a point's row + 2
uniform sampler2D depths;
uniform sampler2D looks;   // by code: the colour, and in alpha 1 if it is selected, or just over 0 if it is locked
uniform vec2 clipping;     // 1 / depth = x + y * the value in `depths`
uniform vec3 background;
uniform vec3 outline;
uniform float focalLength;
uniform float radius;      // of a splat
uniform float pixel;       // samples across one of Qt's logical pixels
uniform vec3 floorAcross, floorAlong, floorScale;
out vec4 result;

const vec3 LIGHT = vec3(-0.42, 0.66, 0.62);

ivec2 last;

ivec2 beside(ivec2 at, vec2 offset) {
    return clamp(at + ivec2(round(offset)), ivec2(0), last);
}

vec4 look(ivec2 at) {
    ivec4 bytes = ivec4(texelFetch(codes, at, 0) * 255.0 + 0.5);
    int code = bytes.r | bytes.g << 8 | bytes.b << 16 | bytes.a << 24;
    return texelFetch(looks, ivec2(code & 16383, code >> 14), 0);
}

float depthAt(ivec2 at) {
    return 1.0 / (clipping.x + clipping.y * texelFetch(depths, at, 0).r);
}

// How much nearer than `depth` the surface is to the right, left, top and bottom, as slopes.
vec4 rises(ivec2 at, float depth, vec2 step) {
    vec2 turned = vec2(-step.y, step.x);
    vec4 around = vec4(depthAt(beside(at, step)), depthAt(beside(at, -step)),
                       depthAt(beside(at, turned)), depthAt(beside(at, -turned)));
    return (depth - around) * focalLength / (depth * length(step));
}

// The slope from its two sides, trusting the gentler one, so that an edge does not tilt the surface beside it.
vec2 slope(vec4 rise) {
    vec4 trust = 1.0 / (1.0 + rise * rise);
    trust *= trust;
    return (rise.xz * trust.xz - rise.yw * trust.yw) / (trust.xz + trust.yw);
}

float hollow(vec4 rise) {
    vec2 bend = max(rise.xz, -3.0) + max(rise.yw, -3.0);
    return dot(clamp(bend * 0.25, 0.0, 1.0), vec2(0.5));
}

float light(ivec2 at) {
    float depth = depthAt(at);
    float splat = radius * focalLength / depth;
    float reach = max(2.0 * splat, 3.0 * pixel);
    vec4 rise = rises(at, depth, vec2(reach, 0.0));
    vec2 tilt = slope(rise);
    float shade = hollow(rise);
#if FINE
    vec4 diagonal = rises(at, depth, vec2(1.1 * reach));
    vec2 turned = slope(diagonal);
    tilt = 0.5 * tilt + 0.354 * vec2(turned.x - turned.y, turned.x + turned.y);
    shade = 0.5 * (shade + hollow(diagonal));
    tilt = mix(tilt, slope(rises(at, depth, vec2(1.0, 0.0))), 0.55 * smoothstep(2.0, 5.0, splat / pixel));
#endif
    return (0.62 + 0.48 * max(dot(normalize(vec3(-tilt, 1.0)), LIGHT), 0.0)) * (1.0 - 0.45 * shade);
}

// A soft patch under the shape.
vec3 ground() {
    vec3 at = vec3(gl_FragCoord.xy, 1.0);
    float scale = dot(floorScale, at);
    if (scale <= 0.0) return background;
    float away = length(vec2(dot(floorAcross, at), dot(floorAlong, at))) / scale;
    return mix(background, outline, 0.1 * (1.0 - smoothstep(0.2, 1.75, away)));
}

vec3 colourAt(ivec2 at, vec3 colour) {
    float selected = 0.0;
    if (texelFetch(depths, at, 0).r < 1.0) {
        vec4 own = look(at);
        float lit = light(at);
        colour = own.rgb * lit + 0.08 * lit * lit;  // the sheen keeps the form of black objects readable
        selected = floor(own.a);
        if (own.a > selected && fract(float(at.x + at.y) / (9.0 * pixel)) < 0.4) colour = mix(colour, background, 0.7);
#if SELECTING
        colour = selected > 0.0 ? colour * 1.08 : mix(colour, background, 0.5);
#endif
    }
#if SELECTING && FINE
    if (selected == 0.0) {
        float width = 2.0 * pixel;
        selected = look(beside(at, vec2(width, 0.0))).a + look(beside(at, vec2(-width, 0.0))).a
                 + look(beside(at, vec2(0.0, width))).a + look(beside(at, vec2(0.0, -width))).a;
        if (selected >= 1.0) colour = outline;
    }
#endif
    return colour;
}

void main() {
    last = textureSize(depths, 0) - 1;
    vec3 total = vec3(0.0), behind = ground();
    for (int number = 0; number < SAMPLES * SAMPLES; number++)
        total += colourAt(ivec2(gl_FragCoord.xy) * STRIDE + ivec2(number % SAMPLES, number / SAMPLES), behind);
    result = vec4(total / float(SAMPLES * SAMPLES), 1.0);
}
