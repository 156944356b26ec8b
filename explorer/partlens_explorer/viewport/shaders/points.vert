//VTK::System::Dec
//VTK::CustomUniforms::Dec
in vec4 vertexMC;
uniform mat4 MCDCMatrix;
flat out vec4 code;

void main() {
    gl_Position = MCDCMatrix * vertexMC;
    gl_PointSize = clamp(2.0 * radius * focalLength / gl_Position.w, 1.0, widest);
    int number = firstCode + stride * gl_VertexID;
    code = vec4((ivec4(number) >> ivec4(0, 8, 16, 24)) & 255) / 255.0;
}
