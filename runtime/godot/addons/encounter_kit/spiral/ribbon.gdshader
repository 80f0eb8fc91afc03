shader_type spatial;
render_mode unshaded, skip_vertex_transform, depth_draw_never, cull_disabled;

#include "fire.gdshaderinc"

uniform float now;
uniform float life = 1.0;
uniform float width = 0.2;
uniform vec4 tint : source_color = vec4(1.0);
// The share of its length that is flame.
uniform float hot_share = 0.3;

void vertex() {
	float aged = clamp((now - UV.y) / life, 0.0, 1.0);
	vec3 place = (MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz;
	vec3 along = mat3(MODELVIEW_MATRIX) * NORMAL;
	vec3 side = cross(along, PROJECTION_MATRIX[3][3] > 0.5 ? vec3(0.0, 0.0, -1.0) : place);
	float shape = mix(0.6, 1.0, smoothstep(0.0, 0.12, aged)) * sqrt(1.0 - aged * aged);
	VERTEX = place + side / max(length(side), 1e-6) * UV.x * width * 0.7 * shape;
}

void fragment() {
	float aged = clamp((now - UV.y) / life, 0.0, 1.0);
	float core = 1.0 - UV.x * UV.x;
	float heat = max(1.0 - aged / hot_share, 0.0);
	vec3 flame = shown(fire(0.3 + 0.7 * heat * core));
	ALBEDO = mix(tint.rgb, flame, hot_share < 1.0 ? smoothstep(0.0, 0.45, heat) : 1.0);
	ALPHA = smoothstep(0.0, 0.7, core) * (1.0 - smoothstep(0.2, 1.0, aged));
}
