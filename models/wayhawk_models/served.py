"""A client for a vision-language model behind an OpenAI-compatible endpoint."""

import base64
import http.client
import json
import os
import urllib.error
import urllib.request
from dataclasses import dataclass
from typing import Any

import cv2

from wayhawk_models.errors import ModelError
from wayhawk_models.vision import Image

KEY_VARIABLE = "WAYHAWK_API_KEY"
"""Not OPENAI_API_KEY, which would go to whatever endpoint was named."""
MAX_REPLY_BYTES = 1 << 20


@dataclass(frozen=True)
class ServedModel:
    endpoint: str
    """The base URL, such as http://127.0.0.1:8080/v1."""
    name: str
    timeout: float = 60.0

    def __post_init__(self) -> None:
        if not self.endpoint.startswith(("http://", "https://")):
            raise ModelError(f"{self.endpoint!r} is not a URL such as http://127.0.0.1:8080/v1.")

    def ask(
        self, instructions: str, text: str, image: Image, schema: dict[str, Any], max_tokens: int = 256
    ) -> str:
        """The reply, which the server is asked to fit to a JSON schema. Raises TimeoutError if it is late."""
        jpeg = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR))[1].tobytes()
        picture = {"url": f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"}
        content = [{"type": "image_url", "image_url": picture}, {"type": "text", "text": text}]
        reply = self._post(
            {
                "model": self.name,
                "messages": [
                    {"role": "system", "content": instructions},
                    {"role": "user", "content": content},
                ],
                "temperature": 0,
                "max_tokens": max_tokens,
                "response_format": {
                    "type": "json_schema",
                    "json_schema": {"name": "answer", "strict": True, "schema": schema},
                },
            }
        )
        try:
            return str(json.loads(reply)["choices"][0]["message"]["content"] or "")
        except (ValueError, LookupError, TypeError, RecursionError):
            raise ModelError(
                f"{self.endpoint} did not answer with a chat completion: {reply[:200]!r}"
            ) from None

    def _post(self, body: dict[str, Any]) -> bytes:
        url = f"{self.endpoint.rstrip('/').removesuffix('/chat/completions')}/chat/completions"
        request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
        if key := os.environ.get(KEY_VARIABLE, "").strip():
            # So that a redirect cannot carry the key to another host.
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        try:
            with urllib.request.urlopen(request, timeout=self.timeout) as response:
                return bytes(response.read(MAX_REPLY_BYTES))
        except urllib.error.HTTPError as error:
            with error:
                said = error.read(300).decode(errors="replace")
            hint = f" Set {KEY_VARIABLE}." if error.code in (401, 403) else ""
            raise ModelError(f"{url} answered {error.code} {error.reason}: {said}{hint}") from None
        except TimeoutError:
            raise
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise ModelError(f"Cannot reach {url}: {error}. Is the server running?") from None
