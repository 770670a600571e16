"""A hotel's front desk: the agent that both `adk eval` and `edd eval --agent` are run on."""

from google.adk.agents import Agent
from google.adk.tools import ToolContext


def forecast(city: str) -> dict:
    """Gives tomorrow's weather in a city."""
    return {"city": city, "sky": "clear"}


def book(room: str, nights: int, extras: list[str], tool_context: ToolContext) -> dict:
    """Books a room."""
    tool_context.state["room"] = room
    return {"room": room, "nights": nights, "extras": extras}


def opening_hours() -> dict:
    """Gives the hours of the front desk."""
    return {"hours": "7 to 23"}


root_agent = Agent(
    name="desk",
    model="gemini-3.8-flash",
    instruction="You are the front desk of a hotel.",
    tools=[forecast, book, opening_hours],
)
