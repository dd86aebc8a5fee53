"""Checks discovery messages, given by topic on standard input, with Home Assistant's own code."""

import asyncio
import importlib
import json
import sys
import tempfile

from homeassistant import core
from homeassistant.components.mqtt.discovery import TOPIC_MATCHER
from homeassistant.helpers import frame


async def check(messages):
    hass = core.HomeAssistant(tempfile.mkdtemp())
    frame.async_setup(hass)
    for topic, message in messages.items():
        platform = TOPIC_MATCHER.match(topic.removeprefix("homeassistant/"))["component"]
        module = importlib.import_module(f"homeassistant.components.mqtt.{platform}")
        config = module.DISCOVERY_SCHEMA(message)
        assert set(message) <= set(config), "it dropped a key that it does not know"
        status = config["availability"][0]["value_template"]
        assert status.async_render_with_possible_json_value('{"status":"online"}') == "online"
    print("checked", len(messages))


asyncio.run(check(json.load(sys.stdin)))
