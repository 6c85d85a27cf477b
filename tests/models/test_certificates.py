"""A server's certificate is checked against what the system trusts."""

import asyncio
import ssl
import subprocess

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from tallystick.core.errors import ModelError
from tallystick.models.http import Endpoint, system_trust


async def test_a_firms_own_authority_counts_once_the_system_has_it(tmp_path, monkeypatch, tally):
    key, certificate = tmp_path / "key.pem", tmp_path / "firm.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=firm "
    make += "-addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server = TestServer(web.Application())
    await server.start_server(ssl=context)
    endpoint = Endpoint(str(server.make_url("")), {}, silence_seconds=20)
    try:
        with pytest.raises(ModelError, match="doesn't trust its certificate"):
            async with endpoint.request("/"):
                pass
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        system_trust.cache_clear()
        await endpoint.close()
        async with endpoint.request("/") as response:
            assert response.status == 404
        # The command hides the store while it imports aiohttp, and must find it afterwards.
        address = {"OPENAI_BASE_URL": endpoint.base_url}
        done = await asyncio.to_thread(tally, "-m", "openai:any", "Hello", env=address)
        assert "404" in done.stderr and "certificate" not in done.stderr
    finally:
        await endpoint.close()
        await server.close()
        system_trust.cache_clear()
