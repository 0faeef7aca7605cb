"""Mock search engines, built from their documented responses, and small sites for them to find."""

from support.server import Reply, Server

KEY = "key-that-must-stay-secret"
SNIPPET = "A snippet that belongs to the vendor."
KEYS = {"SERPER_API_KEY": KEY, "BRAVE_API_KEY": KEY}
NEWS = [
    "The CEO of Ashbrook Works is Dmitri Vanbrook, who succeeded Alma Macashie in June 2022.",
    "Ashbrook Works is growing. Its chief executive officer is Dmitri Vanbrook, who took over in 2022.",
]
_FILLERS = [
    "The furnaces by the river run day and night, and visitors can watch the blowers at work on most weekdays.",
    "Analysts expect demand for window panes to recover slowly, as builders finish projects that were long delayed.",
    "Our reporter spent a week among bottle makers, whose union has just agreed on shorter shifts for apprentices.",
]


def start_search_engine(kind, hits):
    """`hits(query)` returns URLs."""

    def handle_serper(request):
        if request.headers["X-API-KEY"] != KEY:
            return Reply({"message": "Unauthorized.", "statusCode": 403}, 403)
        found = [{"title": "Hit", "link": url, "snippet": SNIPPET} for url in hits(request.body["q"])]
        return {"searchParameters": request.body, "organic": found, "credits": 1}

    def handle_brave(request):
        if request.headers["X-Subscription-Token"] != KEY:
            return Reply({"type": "ErrorResponse", "error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, 422)
        found = [{"title": "Hit", "url": url, "description": SNIPPET} for url in hits(request.query["q"])]
        return {"type": "search", **({"web": {"type": "search", "results": found}} if found else {})}

    def handle_searxng(request):
        if request.query.get("format") != "json":
            return Reply("<html>Forbidden</html>", 403)
        found = [{"title": "Hit", "url": url, "content": SNIPPET} for url in hits(request.query["q"])]
        return {"query": request.query["q"], "results": found, "unresponsive_engines": []}

    answer = {"serper": handle_serper, "brave": handle_brave, "searxng": handle_searxng}[kind]
    return Server(lambda request: answer(request) if request.path == "/search" else Reply("", 404))


def build_news_page(text, dated="2023-10-05", title="Ashbrook Works", variant=0):
    date_tag = f'<meta property="article:published_time" content="{dated}T08:00:00Z">' if dated else ""
    return (
        f"<html><head><title>{title}</title>{date_tag}</head><body><nav><a href='/'>Home</a></nav>"
        f"<article><p>{text}</p><p>{_FILLERS[variant]}</p></article><footer>© 2021 Newsroom</footer></body></html>"
    )


def start_site(pages, number=1):
    """Each number is another host, all of them on loopback."""
    return Server(lambda request: pages.get(request.path, Reply("Not found", 404)), host=f"127.0.0.{number}")
