"""A polite client of MediaWiki's Action API: one request at a time, and as slow as the server asks."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from html.parser import HTMLParser
from importlib.metadata import version
from typing import Any
from urllib.parse import quote, urljoin

import requests
from urllib3.exceptions import HTTPError
from urllib3.util import Retry, parse_url

from partlens.errors import InputError, PartlensError
from partlens.formats.captions import tidy
from partlens.progress import Progress, Update

MAX_BYTES = 64 << 20
_WIKIMEDIA = ".wikimedia.org"
_MAXLAG, _FIRST_PAUSE, _LONGEST_PAUSE, _TIMEOUT = 5, 5, 600, 30  # seconds
_TRIES, _REDIRECTS = 6, 5
_BUSY = (429, 500, 502, 503, 504)


class Unavailable(PartlensError):
    """The server cannot be reached or stays busy, so there is no use in asking for anything else."""


def belongs_to(url: str, api: str) -> bool:
    """Whether the API may send us there: to its own host or, if it is Wikimedia's, to their file servers."""
    with suppress(ValueError):
        there, own = parse_url(url), parse_url(api)  # the parser that will make the connection
        if (own.host or "").endswith(_WIKIMEDIA):
            return (there.scheme, there.port) == ("https", None) and (there.host or "").endswith(_WIKIMEDIA)
        return (there.scheme, there.host, there.port) == (own.scheme, own.host, own.port)
    return False


class Wiki:
    def __init__(self, api: str, contact: str, progress: Progress) -> None:
        if not (api.startswith(("https://", "http://")) and belongs_to(api, api)):
            raise InputError(f"'{api}' is not the address of an API, such as https://example.org/w/api.php.")
        if not contact.strip() and (parse_url(api).host or "").endswith(_WIKIMEDIA):
            raise InputError(
                "Wikimedia asks every program for a way to reach its user. Give your e-mail address or the address "
                "of your user page as the contact (--contact). It is sent with each request."
            )
        self._api, self._progress, self._session = api, progress, requests.Session()
        who = f" ({quote(contact.strip(), safe='@:/+ ')})" if contact.strip() else ""
        self._session.headers["User-Agent"] = f"Partlens/{version('partlens')}{who} requests/{requests.__version__}"
        self.close = self._session.close

    def query(self, **parameters: str | int) -> Iterator[dict[str, Any]]:
        """Each part of the answer. All that `continue` holds is sent back, beside the first parameters."""
        parameters |= {"action": "query", "format": "json", "formatversion": 2, "maxlag": _MAXLAG}
        onward: dict[str, Any] = {}
        sent = []
        while onward not in sent:
            sent.append(onward)
            try:
                answer = json.loads(self.get(self._api, parameters | onward))
                if "error" in answer:
                    raise InputError(f"The wiki answered: {answer['error']['info']}")
                part, onward = dict(answer.get("query", {})), dict(answer.get("continue", {}))
            except (ValueError, TypeError, KeyError, AttributeError) as error:
                raise InputError(f"{self._api} does not answer as a MediaWiki API does.") from error
            yield part

    def get(self, url: str, parameters: Mapping[str, Any] | None = None) -> bytes:
        for attempt in range(_TRIES):
            pause = _FIRST_PAUSE * 2**attempt
            try:
                with self._open(url, parameters) as response:
                    refusal = response.headers.get("MediaWiki-API-Error")
                    if response.status_code not in _BUSY and refusal not in ("maxlag", "ratelimited"):
                        return _body(response)
                    trouble = f"stays busy ({refusal or response.status_code})"
                    with suppress(HTTPError):  # for a header that is neither a number nor a date
                        pause = max(pause, Retry().parse_retry_after(response.headers.get("Retry-After", "")))
            except requests.RequestException as error:
                trouble = f"cannot be reached ({type(error).__name__})"
                if attempt:
                    break
            if pause > _LONGEST_PAUSE:
                trouble = f"asks for a pause of {pause / 60:.0f} minutes"
                break
            for second in range(round(pause) if attempt < _TRIES - 1 else 0):
                self._progress(Update("Waiting for the server", second, round(pause)))
                time.sleep(1)
        raise Unavailable(f"{parse_url(url).host} {trouble}. Start the same import later, and it carries on.")

    def _open(self, url: str, parameters: Mapping[str, Any] | None) -> requests.Response:
        for _ in range(_REDIRECTS):
            if not belongs_to(url, self._api):
                raise InputError(f"{url} is on a host that does not belong to the wiki, so it was not fetched.")
            response = self._session.get(url, params=parameters, timeout=_TIMEOUT, stream=True, allow_redirects=False)
            if not response.is_redirect:
                return response
            response.close()
            url, parameters = urljoin(response.url, response.headers["Location"]), None
        raise InputError(f"{url} redirects without end.")


def _body(response: requests.Response) -> bytes:
    if not response.ok:
        raise InputError(f"{parse_url(response.url).host} answered {response.status_code} {response.reason}.")
    body = bytearray()
    for chunk in response.iter_content(1 << 16):
        body += chunk
        if len(body) > MAX_BYTES:
            raise InputError(f"It is larger than the limit of {MAX_BYTES >> 20} MB for a download.")
    return bytes(body)


class _Text(HTMLParser):
    _INLINE = ("a", "b", "bdi", "i", "em", "small", "span", "strong", "sub", "sup")

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._hidden: list[str] = []  # the open tags of the kind that began a hidden part

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        is_hidden = tag in ("style", "script") or "display:none" in (dict(attrs).get("style") or "").replace(" ", "")
        if tag in self._hidden or (is_hidden and not self._hidden and tag not in ("br", "hr", "img")):
            self._hidden.append(tag)
        self.pieces.append("" if tag in self._INLINE else " ")

    def handle_endtag(self, tag: str) -> None:
        if tag in self._hidden:
            self._hidden.pop()
        self.pieces.append("" if tag in self._INLINE else " ")

    def handle_data(self, data: str) -> None:
        self.pieces.append("" if self._hidden else data)


def plain_text(html: str) -> str:
    """
    >>> plain_text('<p>The <a href="#">nave</a>s &amp;</p>choir<div style="display: none">label QS:Len</div>')
    'The naves & choir'
    """
    parser = _Text()
    parser.feed(html)
    parser.close()
    return tidy("".join(parser.pieces))
