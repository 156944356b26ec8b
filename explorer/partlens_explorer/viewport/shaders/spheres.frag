//VTK::System::Dec
//VTK::Output::Dec
//VTK::CustomUniforms::Dec
flat in vec4 code;

void main() {
    vec2 offset = 2.0 * gl_PointCoord - 1.0;
    float height = 1.0 - dot(offset, offset);
    if (height < 0.0) discard;
    float depth = 1.0 / gl_FragCoord.w - radius * sqrt(height);
    gl_FragDepth = (1.0 / depth - clipping.x) / clipping.y;
    gl_FragData[0] = code;
}
