"""Headless views of a model through any pinhole camera, cheap enough for software OpenGL."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager

import mujoco
import numpy as np
from numpy.typing import NDArray

from wayhawk.wire.messages import Camera, Color, Depth, Floats
from wayhawk_sim.core.engine import NEAR_CLIP
from wayhawk_sim.mujoco_engine import GL_BACKEND, missing_gl
from wayhawk_sim.mujoco_engine.loading import HIDDEN_GROUP

FAR_CLIP = 300.0
_Flag = mujoco.mjtRndFlag
_SOLID_THINGS = mujoco.mjtCatBit.mjCAT_STATIC.value | mujoco.mjtCatBit.mjCAT_DYNAMIC.value


class GlContext:
    def __init__(self) -> None:
        try:
            self._backend = importlib.import_module(f"mujoco.{GL_BACKEND}")
            # When older MuJoCo fails here, its destructor prints a traceback for want of this attribute.
            self._context = type("GLContext", (self._backend.GLContext,), {"_context": None})(1, 1)
            self.gl = importlib.import_module("OpenGL.GL")
        except Exception as error:  # PyOpenGL reports a missing library in many ways.
            raise missing_gl() from error

    @contextmanager
    def current(self) -> Iterator[None]:
        self._context.make_current()
        try:
            yield
        finally:
            if GL_BACKEND == "egl":  # EGL lets no other thread draw until this one lets go.
                egl = self._backend.EGL
                egl.eglMakeCurrent(
                    self._backend.EGL_DISPLAY, egl.EGL_NO_SURFACE, egl.EGL_NO_SURFACE, egl.EGL_NO_CONTEXT
                )

    def close(self) -> None:
        self._context.free()


class Renderer:
    def __init__(self, context: GlContext, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._context, self._model, self._data = context, model, data
        model.vis.quality.offsamples = model.vis.quality.shadowsize = 0
        self._drawn = np.flatnonzero(model.geom_group <= 2)
        self._centres, self._halves = np.split(model.geom_aabb[self._drawn], 2, axis=1)
        self._endless = model.geom_type[self._drawn] == mujoco.mjtGeom.mjGEOM_PLANE.value
        self._options = mujoco.MjvOption()
        self._options.geomgroup[:] = (1, 0, 0, 0, 0, 0)
        self._options.sitegroup[:] = 0
        model.geom_group[:] = HIDDEN_GROUP
        self._lens = mujoco.MjvCamera()
        self._lens.type = mujoco.mjtCamera.mjCAMERA_USER
        self._scene = mujoco.MjvScene(model, len(self._drawn) + 1000)
        self._scene.flags[_Flag.mjRND_SHADOW] = self._scene.flags[_Flag.mjRND_REFLECTION] = False
        self._viewport = mujoco.MjrRect(0, 0, 0, 0)
        with context.current():
            self._buffers = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        self._buffers.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR

    def depth(self, camera: Camera, lens: Floats, axes: Floats) -> Depth:
        far = camera.max_depth * 1.01
        depth = np.empty((camera.height, camera.width), np.float32)
        gl = self._context.gl
        with self._context.current():
            gl.glColorMask(False, False, False, False)
            self._draw(camera, lens, axes, far, flat=True)
            gl.glColorMask(True, True, True, True)
            mujoco.mjr_readPixels(None, depth, self._viewport, self._buffers)
        # The buffer is linear in 1 / depth, from 0 at the far clip to 1 at the near one.
        depth += NEAR_CLIP / (far - NEAR_CLIP)
        return np.divide(np.float32(NEAR_CLIP * far / (far - NEAR_CLIP)), depth[::-1])

    def color(self, camera: Camera, lens: Floats, axes: Floats, flat: bool = False) -> Color:
        image = np.empty((camera.height, camera.width, 3), np.uint8)
        with self._context.current():
            self._draw(camera, lens, axes, FAR_CLIP, flat)
            mujoco.mjr_readPixels(image, None, self._viewport, self._buffers)
        return image[::-1].copy()

    def geoms(self, camera: Camera, lens: Floats, axes: Floats) -> NDArray[np.int32]:
        """The geom at each pixel, or -1."""
        codes = self.color(camera, lens, axes, flat=True) @ np.array([1, 2**8, 2**16], np.int32)
        table = np.full(self._scene.ngeom + 1, -1, np.int32)
        for drawn in self._scene.geoms[: self._scene.ngeom]:
            if drawn.objtype == mujoco.mjtObj.mjOBJ_GEOM.value and drawn.segid >= 0:
                table[drawn.segid + 1] = drawn.objid
        return np.asarray(table[codes])

    def close(self) -> None:
        with self._context.current():
            self._buffers.free()

    def _draw(self, camera: Camera, lens: Floats, axes: Floats, far: float, flat: bool) -> None:
        if (self._viewport.width, self._viewport.height) != (camera.width, camera.height):
            self._viewport = mujoco.MjrRect(0, 0, camera.width, camera.height)
            mujoco.mjr_resizeOffscreen(camera.width, camera.height, self._buffers)
            mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._buffers)
        left, right = -(camera.cx + 0.5) / camera.fx, (camera.width - camera.cx - 0.5) / camera.fx
        top, bottom = -(camera.cy + 0.5) / camera.fy, (camera.height - camera.cy - 0.5) / camera.fy
        for eye in self._scene.camera:
            eye.pos, eye.forward, eye.up = lens, axes[:, 2], -axes[:, 1]
            eye.frustum_near, eye.frustum_far = NEAR_CLIP, far
            eye.frustum_center, eye.frustum_width = (
                NEAR_CLIP * (left + right) / 2,
                NEAR_CLIP * (right - left) / 2,
            )
            eye.frustum_top, eye.frustum_bottom = -NEAR_CLIP * top, -NEAR_CLIP * bottom
        outward = np.array(
            [[-1, 0, left], [1, 0, -right], [0, -1, top], [0, 1, -bottom], [0, 0, -1], [0, 0, 1]]
        )
        normals = axes @ outward.T
        self._cull(normals, lens @ normals + (0, 0, 0, 0, 0, far))
        mujoco.mjv_updateScene(
            self._model, self._data, self._options, None, self._lens, _SOLID_THINGS, self._scene
        )
        flags = self._scene.flags
        flags[_Flag.mjRND_SEGMENT] = flags[_Flag.mjRND_IDCOLOR] = flat
        flags[_Flag.mjRND_SKYBOX] = flags[_Flag.mjRND_HAZE] = not flat
        mujoco.mjr_render(self._viewport, self._scene, self._buffers)

    def _cull(self, normals: Floats, offsets: Floats) -> None:
        """Hides each geom whose box lies wholly outside one of the view's planes; MuJoCo would draw it."""
        local = (
            self._data.geom_xmat[self._drawn].reshape(-1, 3, 3).transpose(0, 2, 1).reshape(-1, 3) @ normals
        )
        local = local.reshape(-1, 3, len(offsets))
        nearest = (self._centres[:, :, None] * local - self._halves[:, :, None] * np.abs(local)).sum(axis=1)
        nearest += self._data.geom_xpos[self._drawn] @ normals
        seen = (nearest <= offsets).all(axis=1) | self._endless
        self._model.geom_group[self._drawn] = np.where(seen, 0, HIDDEN_GROUP)
