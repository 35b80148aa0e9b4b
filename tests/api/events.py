from hustings_api.codec import EVENT
from hustings_api.v1 import game_pb2


def event_messages(events):
    return [game_pb2.Event.FromString(EVENT.encode(event)) for event in events]
