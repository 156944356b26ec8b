//VTK::System::Dec
//VTK::Output::Dec

void main() {
    gl_FragData[0] = vec4(1.0 / 255.0, 0.0, 0.0, 0.0);
}
