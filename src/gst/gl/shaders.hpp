#pragma once

// In the oldest GLSL that GStreamer adapts to every context.

namespace vidette::gl {

/// A vertex has a place in clip space, and four values to pass on.
inline constexpr const char* kVertexShader = R"(
attribute vec2 place;
attribute vec4 given;
varying vec4 value;
void main() {
  gl_Position = vec4(place, 0.0, 1.0);
  value = given;
})";

/// `value.xy` is in stored pixels. `kind` is a Filter, or 3 for means.
inline constexpr const char* kReadShader = R"(
varying vec4 value;
uniform sampler2D plane0, plane1, plane2;
uniform int planes, kind;
uniform vec2 lumaSize, chromaSize, chromaScale, chromaShift, reach;
uniform vec4 region;
uniform float outside;
uniform mat4 toRgb;

vec3 componentsAt(vec2 at) {
  vec2 inside = clamp(at, region.xy + 0.5, region.zw - 0.5);
  vec3 first = texture2D(plane0, inside / lumaSize).rgb;
  if (planes == 1) return first;
  vec2 low = floor(region.xy * chromaScale) + 0.5;
  vec2 high = ceil(region.zw * chromaScale) - 0.5;
  vec2 chroma = clamp(at * chromaScale + chromaShift, low, high) / chromaSize;
  vec2 second = texture2D(plane1, chroma).rg;
  return vec3(first.r, second.r, planes == 2 ? second.g : texture2D(plane2, chroma).r);
}

float weightAt(float x) {
  x = abs(x);
  if (kind == 3) return 1.0;
  if (kind == 1) return max(1.0 - x, 0.0);
  if (x < 1.0) return (1.5 * x - 2.5) * x * x + 1.0;
  return x < 2.0 ? ((-0.5 * x + 2.5) * x - 4.0) * x + 2.0 : 0.0;
}

// Past 48 samples each way, some are passed over.
vec3 smoothAt(vec2 at) {
  vec2 radius = reach * (kind == 3 ? 0.5 : float(kind));
  vec2 first = max(floor(at - radius + 0.5), region.xy) + 0.5;
  vec2 end = min(at + radius, region.zw);
  vec2 stride = ceil(radius / 24.0);
  vec4 sum = vec4(0.0);
  for (int row = 0; row < 49; ++row) {
    float y = first.y + float(row) * stride.y;
    if (y > end.y) break;
    for (int column = 0; column < 49; ++column) {
      float x = first.x + float(column) * stride.x;
      if (x > end.x) break;
      float weight = weightAt((x - at.x) / reach.x) * weightAt((y - at.y) / reach.y);
      sum += weight * vec4(componentsAt(vec2(x, y)), 1.0);
    }
  }
  return sum.a > 0.0 ? sum.rgb / sum.a : componentsAt(at);
}

void main() {
  vec2 at = value.xy;
  vec3 rgb = (toRgb * vec4(kind == 0 ? componentsAt(at) : smoothAt(at), 1.0)).rgb;
  bool beyond = any(lessThan(at, region.xy)) || any(greaterThan(at, region.zw));
  gl_FragColor = vec4(beyond && outside >= 0.0 ? vec3(outside) : rgb, 1.0);
})";

/// `value` is a colour, or a place in the patch's texture.
inline constexpr const char* kDrawShader = R"(
varying vec4 value;
uniform sampler2D source;
uniform int textured;
uniform mat4 toPlane;
void main() {
  vec4 ink = textured == 1 ? texture2D(source, value.xy) : value;
  gl_FragColor = vec4((toPlane * vec4(ink.rgb, 1.0)).rgb, ink.a);
})";

}  // namespace vidette::gl
