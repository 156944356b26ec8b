//VTK::System::Dec
//VTK::Output::Dec
flat in vec4 code;

void main() {
    gl_FragData[0] = code;
}
