"""The official client, pointed at the double, for the contestants that are built on it."""

from google import genai
from workload import KEY, URL

client = genai.Client(api_key=KEY, http_options={"base_url": URL, "api_version": "v1beta"})
