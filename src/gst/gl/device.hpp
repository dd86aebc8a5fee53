#pragma once

#include <gst/gl/gl.h>
#include <gst/gl/gstglfuncs.h>

#include <exception>
#include <functional>
#include <span>

#include "gst/gl/shaders.hpp"
#include "util/fail.hpp"
#include "util/owned.hpp"
#include "vidette/geometry.hpp"

namespace vidette::gl {

struct Vertex {
  std::array<float, 2> place;
  std::array<float, 4> value;
};

/// One context's shaders and scratch objects. All but run() are for its thread.
class Device {
 public:
  explicit Device(GstGLContext* context)
      : api(*context->gl_vtable), context_(GST_GL_CONTEXT(gst_object_ref(context))) {
    run([&] {
      reader = compile(kReadShader);
      drawer = compile(kDrawShader);
      api.GenFramebuffers(1, &framebuffer_);
      api.GenBuffers(1, &vertices_);
      api.GenTextures(1, &scratch_);
      if (api.GenVertexArrays != nullptr) api.GenVertexArrays(1, &layout_);
    });
  }

  ~Device() {
    run([&] {
      api.DeleteFramebuffers(1, &framebuffer_);
      api.DeleteBuffers(1, &vertices_);
      api.DeleteTextures(1, &scratch_);
      if (layout_ != 0) api.DeleteVertexArrays(1, &layout_);
    });
  }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  GstGLContext* context() const { return context_.get(); }

  /// Runs code on the context's thread, and waits for it.
  void run(const std::function<void()>& body) const {
    std::pair<const std::function<void()>&, std::exception_ptr> call{body, nullptr};
    gst_gl_context_thread_add(
        context(),
        [](GstGLContext* /*context*/, void* data) {
          auto& [work, error] = *static_cast<decltype(call)*>(data);
          try {
            work();
          } catch (...) {
            error = std::current_exception();
          }
        },
        &call);
    if (call.second) std::rethrow_exception(call.second);
  }

  void bind(unsigned unit, GLuint texture, bool smooth) const {
    api.ActiveTexture(GL_TEXTURE0 + unit);
    api.BindTexture(GL_TEXTURE_2D, texture);
    for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
      api.TexParameteri(GL_TEXTURE_2D, filter, smooth ? GL_LINEAR : GL_NEAREST);
    for (const GLenum wrap : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
      api.TexParameteri(GL_TEXTURE_2D, wrap, GL_CLAMP_TO_EDGE);
  }

  /// Binds the scratch texture at a size. `rgba` may be null.
  GLuint loadScratch(Size size, const std::uint8_t* rgba, bool smooth) {
    useTightRows();
    bind(0, scratch_, smooth);
    if (rgba != nullptr || size != scratchSize_)
      api.TexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, size.width, size.height, 0, GL_RGBA,
                     GL_UNSIGNED_BYTE, rgba);
    scratchSize_ = size;
    return scratch_;
  }

  void aimAt(GLuint texture, Size size) const {
    api.BindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
    api.FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    if (api.CheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
      fail(
          "this GPU cannot draw into the frame's planes. Convert to RGBA with glcolorconvert "
          "before this element.");
    api.Viewport(0, 0, size.width, size.height);
  }

  void drawTriangles(GstGLShader* shader, std::span<const Vertex> corners) const {
    if (layout_ != 0) api.BindVertexArray(layout_);
    api.BindBuffer(GL_ARRAY_BUFFER, vertices_);
    api.BufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(corners.size_bytes()), corners.data(),
                   GL_STREAM_DRAW);
    const std::array attributes{gst_gl_shader_get_attribute_location(shader, "place"),
                                gst_gl_shader_get_attribute_location(shader, "given")};
    api.VertexAttribPointer(attributes[0], 2, GL_FLOAT, GL_FALSE, sizeof(Vertex), nullptr);
    api.VertexAttribPointer(
        attributes[1], 4, GL_FLOAT, GL_FALSE, sizeof(Vertex),
        reinterpret_cast<void*>(offsetof(Vertex, value)));  // NOLINT(performance-no-int-to-ptr)
    for (const GLint attribute : attributes) api.EnableVertexAttribArray(attribute);
    api.DrawArrays(GL_TRIANGLES, 0, static_cast<GLsizei>(corners.size()));
    for (const GLint attribute : attributes) api.DisableVertexAttribArray(attribute);
    api.BindBuffer(GL_ARRAY_BUFFER, 0);
    if (layout_ != 0) api.BindVertexArray(0);
  }

  /// Leaves the context as other elements expect it.
  void tidy() const {
    api.FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, 0, 0);
    api.BindFramebuffer(GL_FRAMEBUFFER, 0);
    api.Disable(GL_BLEND);
    api.ActiveTexture(GL_TEXTURE0);
    gst_gl_context_clear_shader(context());
  }

  using Shader = Owned<GstGLShader, gst_object_unref>;

  const GstGLFuncs& api;
  Shader reader;
  Shader drawer;

 private:
  /// Other elements leave their own frames' row lengths set, which would overrun our memory.
  void useTightRows() const {
    for (const GLenum name : {GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT}) api.PixelStorei(name, 4);
    if (!gst_gl_context_check_gl_version(context(), GST_GL_API_GLES2, 3, 0) &&
        gst_gl_context_get_gl_api(context()) == GST_GL_API_GLES2)
      return;
    for (const GLenum name : {GL_PACK_ROW_LENGTH, GL_UNPACK_ROW_LENGTH}) api.PixelStorei(name, 0);
  }

  Shader compile(const char* fragment) const {
    const auto profile =
        static_cast<GstGLSLProfile>(GST_GLSL_PROFILE_ES | GST_GLSL_PROFILE_COMPATIBILITY);
    std::array<const char*, 2> parts{
        gst_gl_shader_string_get_highest_precision(context(), GST_GLSL_VERSION_NONE, profile),
        fragment};
    GError* error = nullptr;
    Shader shader(gst_gl_shader_new_link_with_stages(
        context(), &error,
        gst_glsl_stage_new_with_string(context(), GL_VERTEX_SHADER, GST_GLSL_VERSION_NONE, profile,
                                       kVertexShader),
        gst_glsl_stage_new_with_strings(context(), GL_FRAGMENT_SHADER, GST_GLSL_VERSION_NONE,
                                        profile, 2, parts.data()),
        nullptr));
    const Owned<GError, g_error_free> owned(error);
    if (!shader) fail("this GPU refuses a shader: ", error != nullptr ? error->message : "");
    return shader;
  }

  Owned<GstGLContext, gst_object_unref> context_;
  GLuint framebuffer_ = 0;
  GLuint vertices_ = 0;
  GLuint layout_ = 0;
  GLuint scratch_ = 0;
  Size scratchSize_{};
};

}  // namespace vidette::gl
