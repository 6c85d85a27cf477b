"""Searching and reading the web, through Tavily."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from tallystick.core.errors import ToolError
from tallystick.core.evidence import Evidence, Span
from tallystick.core.facts import PagesFound
from tallystick.core.function_tool import tool
from tallystick.core.messages import Outcome
from tallystick.core.spans import cut_before_number
from tallystick.core.tool import ToolContext
from tallystick.tools.marked_text import MarkedText

if TYPE_CHECKING:
    from tallystick.tools.tavily import Hit

MAX_QUERY_CHARS = 400
SNIPPET_CHARS = 800

_ADDRESS = re.compile(r"""[^\s<>"`]+""")


class WebTools:
    """Without a key, Tavily's keyless mode is used."""

    def __init__(self, base_url: str, api_key: str | None) -> None:
        from tallystick.tools.tavily import Tavily

        self._tavily = Tavily(base_url, api_key)
        self.tools = (tool("network")(self.web_search), tool("network")(self.web_fetch))

    async def web_search(self, query: str) -> Outcome:
        """Search the web. Gives up to 5 pages, each with its URL and an excerpt."""
        if not query.strip():
            raise ToolError("query is required")
        if len(query) > MAX_QUERY_CHARS:
            raise ToolError(f"the query is over {MAX_QUERY_CHARS} characters; use a few keywords.")
        return _listed(await self._tavily.search(query))

    async def web_fetch(
        self,
        context: ToolContext,
        url: Annotated[str, Meta(description="Exactly as the user or web_search gave it.")],
    ) -> Outcome:
        """Read the text of a web page."""
        known = _known_urls(context).get(_comparable(url))
        if known is None:
            raise ToolError(
                "only a URL that the user or a search result gave can be fetched, unchanged. "
                "Find the page with web_search first."
            )
        text = await self._tavily.extract(known)
        limit = context.max_chars
        is_cut = len(text) > limit
        page = Evidence("web", known, (Span(0, cut_before_number(text, limit)),), is_partial=is_cut)
        shown = text[:limit] + f"[...Page truncated at {limit} characters]" * is_cut
        return Outcome(shown or "The page has no text.", evidence=(page,))

    async def close(self) -> None:
        await self._tavily.close()


def _listed(hits: "Sequence[Hit]") -> Outcome:
    """Each hit is separate evidence, so that a number can be traced to its page."""
    text, evidence = MarkedText(), []
    for number, hit in enumerate(hits, 1):
        title, snippet = (" ".join((each or "").split()) for each in (hit.title, hit.content))
        cut = cut_before_number(snippet, SNIPPET_CHARS)
        text.add(f"{number}. ")
        heading = text.add_data(title)
        text.add(f"\n   URL: {hit.url}\n   ")
        body = text.add_data(snippet[:cut])
        text.add(snippet[cut:SNIPPET_CHARS] + "\n")
        evidence.append(Evidence("web", hit.url, (heading, body), is_partial=True))
    found = PagesFound(tuple(hit.url for hit in hits))
    return Outcome(str(text) or "No results found.", facts=(found,), evidence=tuple(evidence))


def _known_urls(context: ToolContext) -> dict[str, str]:
    """The known URL is fetched, never the model's version of it, which could exfiltrate data."""
    urls = [url for text in context.said for word in _ADDRESS.findall(text) for url in _urls(word)]
    urls += [url for fact in context.facts if isinstance(fact, PagesFound) for url in fact.urls]
    return {_comparable(url): url for url in urls}


def _urls(word: str) -> list[str]:
    """A closing bracket may end the URL or the user's sentence, so both forms are returned."""
    found = re.search(r"https?://.+", word, re.IGNORECASE)
    bare = word.lstrip("(['")
    if not found and not re.match(r"[\w-]+\.[A-Za-z0-9]", bare):
        return []
    url = (found[0] if found else f"https://{bare}").rstrip(".,;:!?'")
    return [url, url.removesuffix(")"), url.rstrip(")]}.,;:!?'")]


def _comparable(url: str) -> str:
    return re.sub(r"^https?://", "", url.strip(), flags=re.IGNORECASE).partition("#")[0].rstrip("/")
