// A colour that was picked by eye, as the renderer takes it.
vec3 shown(vec3 picked) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	return picked;
#else
	return pow(picked, vec3(2.2));
#endif
}

// From dark red at a heat of 0, through orange, to nearly white at 1.
vec3 fire(float heat) {
	vec3 low = mix(vec3(0.45, 0.07, 0.02), vec3(1.0, 0.42, 0.06), smoothstep(0.0, 0.4, heat));
	vec3 high = mix(vec3(1.0, 0.8, 0.25), vec3(1.0, 0.98, 0.85), smoothstep(0.7, 1.0, heat));
	return mix(low, high, smoothstep(0.35, 0.75, heat));
}
