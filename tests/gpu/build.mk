# SPDX-License-Identifier: MIT
$(call program,tests/gpu/egl_frames,tests/gpu/egl_frames.c,,-lEGL -lGLESv2)
