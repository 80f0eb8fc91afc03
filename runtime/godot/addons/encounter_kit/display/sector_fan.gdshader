// Paints a fan about +Z on the floors inside a box of 2 by 2 by 2, so that it drapes over stairs.
// `shares` is how far each of `count` rays gets.
shader_type spatial;
render_mode unshaded, cull_front, depth_draw_never, depth_test_disabled, shadows_disabled;

uniform sampler2D depths : hint_depth_texture, filter_nearest;
uniform vec4 color : source_color;
uniform float shares[64];
uniform int count = 2;
uniform float angle;
uniform float inner;

varying flat mat4 view_to_box;

void vertex() {
	view_to_box = inverse(MODELVIEW_MATRIX);
}

void fragment() {
	float depth = texture(depths, SCREEN_UV).r;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	depth = depth * 2.0 - 1.0;
#endif
	vec4 seen = INV_PROJECTION_MATRIX * vec4(SCREEN_UV * 2.0 - 1.0, depth, 1.0);
	seen /= seen.w;
	vec3 place = (view_to_box * seen).xyz;
	vec3 normal = normalize(cross(dFdx(seen.xyz), dFdy(seen.xyz)));
	float is_floor = step(0.6, abs(dot(normal, VIEW_MATRIX[1].xyz))) * step(abs(place.y), 1.0);

	float across = atan(place.x, place.z) / max(angle, 1e-4) + 0.5;
	float ray = clamp(across, 0.0, 0.9999) * float(count - 1);
	float end = mix(shares[int(ray)], shares[int(ray) + 1], fract(ray));
	float away = length(place.xz);
	float side = angle > 6.28 ? 1.0 : (0.5 - abs(across - 0.5)) * angle * away;
	float inside = min(min(end - away, away - inner), side);
	float pixel = min(length(fwidth(place.xz)), 0.01);
	float rim = 1.0 - smoothstep(pixel, 2.0 * pixel, inside);
	ALBEDO = color.rgb;
	ALPHA = is_floor * smoothstep(0.0, pixel, inside) * (mix(0.45, 0.2, away) + 0.4 * rim);
}
