"""TF Serving's REST routes."""

import asyncio
import re
from typing import Any

from aiohttp import web
from google.protobuf import json_format

from manet_tf.serving.embedded.rest_json import format_reply, parse_request
from manet_tf.serving.embedded.service import MAX_REQUEST_BYTES, Service
from manet_tf.serving.status import HTTP_STATUS, ServerError
from manet_tf.serving.transport import Target

_TIMEOUT_SECONDS = 30  # TF Serving's default
_ROUTE = re.compile(
    r"/v1/models/(?P<name>[^/:]+)"
    r"(?:/versions/(?P<version>[0-9]{1,18})|/labels/(?P<label>[^/:]+))?"
    r"(?P<call>:predict|/metadata|)",
    re.IGNORECASE,
)


def make_rest_app(service: Service) -> web.Application:
    async def handle(request: web.Request) -> web.Response:
        try:
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                return await _dispatch(service, request)
        except ServerError as error:
            return _error(HTTP_STATUS[error.code], error.message)
        except TimeoutError:
            return _error(504, f"No result within {_TIMEOUT_SECONDS} seconds")
        except web.HTTPRequestEntityTooLarge:
            return _error(413, f"The request is over {MAX_REQUEST_BYTES // 2**20} MiB")

    app = web.Application(client_max_size=MAX_REQUEST_BYTES)
    app.router.add_route("*", "/{path:[vV]1/.*}", handle)
    return app


async def _dispatch(service: Service, request: web.Request) -> web.Response:
    route = _ROUTE.fullmatch(request.path)
    call = route and (request.method, route["call"].lower())
    if not route or call not in (
        ("POST", ":predict"),
        ("GET", "/metadata"),
        ("GET", ""),
    ):
        message = f"Malformed request: {request.method} {request.path}"
        raise ServerError("INVALID_ARGUMENT", message)
    version = int(route["version"]) if route["version"] else None
    target = Target(route["name"], version, route["label"])
    if call == ("GET", ""):
        return web.json_response(_as_dict(service.repository.status(target)))
    if call == ("GET", "/metadata"):
        metadata = _as_dict(service.metadata(target))
        del metadata["metadata"]["signature_def"]["@type"]
        return web.json_response(metadata)

    if (request.content_length or 0) > MAX_REQUEST_BYTES:  # refuse before reading it
        raise web.HTTPRequestEntityTooLarge(
            MAX_REQUEST_BYTES, request.content_length or 0
        )
    body = parse_request(await request.read())
    _, outputs = await service.predict(target, body.signature, body.inputs)
    return web.Response(
        body=format_reply(outputs, body.in_rows), content_type="application/json"
    )


def _as_dict(message: Any) -> dict[str, Any]:
    return json_format.MessageToDict(
        message,
        preserving_proto_field_name=True,
        always_print_fields_with_no_presence=True,
    )


def _error(status: int, message: str) -> web.Response:
    return web.json_response({"error": message}, status=status)
