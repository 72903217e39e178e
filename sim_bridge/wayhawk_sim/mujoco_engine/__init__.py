"""The built-in simulator. MuJoCo loads OpenGL as it is imported, so that happens here, once, with care."""

import logging
import os
import sys

from wayhawk.wire.errors import Refused

GL_BACKEND = os.environ.get("MUJOCO_GL", "").strip().lower() or {"linux": "egl", "darwin": "cgl"}.get(
    sys.platform, "glfw"
)
os.environ["MUJOCO_GL"] = GL_BACKEND


def missing_gl() -> Refused:
    if GL_BACKEND == "egl":
        fix = "install it with: sudo apt install libegl1 libgl1 libgl1-mesa-dri"
    elif GL_BACKEND == "osmesa":
        fix = "install it with: sudo apt install libosmesa6"
    else:
        fix = "unset MUJOCO_GL, or set it to egl"
    return Refused(f"The simulator cannot start OpenGL through {GL_BACKEND}; {fix}")


try:
    import mujoco
except ModuleNotFoundError as error:
    raise Refused(f"The simulator needs {error.name}; install it with: pip install '.[sim]'") from error
except (ImportError, AttributeError, OSError, RuntimeError) as error:
    raise missing_gl() from error

# Otherwise MuJoCo leaves MUJOCO_LOG.TXT in the user's folder.
mujoco.set_mju_user_warning(logging.getLogger(__name__).info)
