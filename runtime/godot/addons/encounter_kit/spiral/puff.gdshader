shader_type spatial;
render_mode unshaded, skip_vertex_transform, depth_draw_never, cull_disabled;

#include "fire.gdshaderinc"

const float SWELL = 0.16; // the share of its life in which a puff does most of its growing
const float RISE = 0.8; // in radii, over its life

uniform float now;

varying float aged;
varying float heat;
varying float grain;

float random(vec2 cell) {
	return fract(sin(dot(cell, vec2(127.1, 311.7))) * 43758.5453);
}

float noise(vec2 place) {
	vec2 cell = floor(place);
	vec2 blend = smoothstep(0.0, 1.0, fract(place));
	return mix(
		mix(random(cell), random(cell + vec2(1.0, 0.0)), blend.x),
		mix(random(cell + vec2(0.0, 1.0)), random(cell + vec2(1.0)), blend.x),
		blend.y
	);
}

void vertex() {
	vec3 sizes = MODEL_MATRIX[1].xyz;
	vec3 times = MODEL_MATRIX[2].xyz;
	float age = max(now - times.x, 0.0);
	aged = age / times.y;
	heat = max(1.0 - age / max(sizes.z, 1e-4), 0.0);
	grain = times.z * 61.0;
	float swollen = 1.0 - exp(-aged / SWELL);
	float radius = aged < 1.0 ? mix(sizes.x, sizes.y, swollen) * (1.0 + 0.35 * aged) : 0.0;
	vec3 place = MODEL_MATRIX[3].xyz + MODEL_MATRIX[0].xyz * swollen;
	place.y += sizes.y * RISE * aged;
	VERTEX = (VIEW_MATRIX * vec4(place, 1.0)).xyz + vec3(VERTEX.xy * 2.0, 0.5) * radius;
}

void fragment() {
	vec2 across = vec2(UV.x, 1.0 - UV.y) * 2.0 - 1.0;
	float lumps = 0.65 * noise(across * 1.7 + grain + aged) + 0.35 * noise(across * 4.1 - grain);
	float density = (1.0 - length(across)) * (0.55 + 1.1 * lumps) - 0.12 - 0.4 * aged * (1.3 - lumps);
	// Lit from above, as a ball would be.
	vec3 up = (VIEW_MATRIX * vec4(0.0, 1.0, 0.0, 0.0)).xyz;
	vec3 bulge = vec3(across, sqrt(max(1.0 - dot(across, across), 0.0)) * 0.4);
	float light = 0.74 + 0.26 * dot(bulge, up) + 0.25 * (lumps - 0.5);
	float glow = heat * (0.45 + density);
	ALBEDO = shown(mix(COLOR.rgb * light, fire(glow), smoothstep(0.0, 0.22, glow)));
	float thinning = max(1.0 - smoothstep(0.15, 1.0, aged), heat);
	ALPHA = smoothstep(0.0, 0.4, density) * thinning * 0.85;
}
