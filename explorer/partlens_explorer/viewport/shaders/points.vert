//VTK::System::Dec
//VTK::CustomUniforms::Dec
in vec4 vertexMC;
in vec4 scalarColor;
uniform mat4 MCDCMatrix;
flat out vec4 code;

void main() {
    gl_Position = MCDCMatrix * vertexMC;
    gl_PointSize = clamp(2.0 * radius * focalLength / gl_Position.w, 1.0, widest);
    code = scalarColor;
}
