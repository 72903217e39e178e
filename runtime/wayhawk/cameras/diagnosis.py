"""Checks that the OpenCV which Python finds can drive a camera."""

import re
from pathlib import Path

from wayhawk.wire.errors import Refused


def check_opencv(source: str) -> str:
    """Describes this OpenCV in one line, or refuses if it cannot serve the source."""
    try:
        import cv2
    except (ImportError, AttributeError) as error:
        if getattr(error, "name", None) == "cv2":
            raise Refused(
                "OpenCV is missing: on a Jetson install nvidia-jetpack and let the venv see the system's "
                "packages; elsewhere install Wayhawk's 'opencv' extra"
            ) from None
        raise Refused(
            f"OpenCV does not import ({error}): if pip brought NumPy 2 over the system's, run "
            "'pip uninstall numpy' in the venv"
        ) from None
    gstreamer = re.search(r"GStreamer:\s+YES", cv2.getBuildInformation()) is not None
    found = f"OpenCV {cv2.__version__} in {Path(cv2.__file__).parent}"
    if source.partition(":")[0] == "csi" and not gstreamer:
        raise Refused(
            f"{found} has no GStreamer, which a CSI camera needs. pip's builds lack it and hide JetPack's: "
            "run 'pip uninstall opencv-python opencv-python-headless opencv-contrib-python'"
        )
    return f"{found}, {'with' if gstreamer else 'without'} GStreamer"
