"""An OTLP/HTTP collector that keeps the spans it is sent."""

from aiohttp import web
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.doubles.loopback import LoopbackServer


class Collector(LoopbackServer):
    def __init__(self):
        self.status = 200
        self.spans = []
        self.received = b""

    def routes(self):
        return [web.post("/v1/traces", self._export)]

    async def _export(self, request):
        body = await request.read()
        self.received += body
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
            self.spans += [span for scope in resource.scope_spans for span in scope.spans]
        return web.Response(status=self.status, content_type="application/x-protobuf")


def attributes(span):
    return {a.key: getattr(a.value, a.value.WhichOneof("value")) for a in span.attributes}
