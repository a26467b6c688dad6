import requests


def verify(server_url):
    state = requests.get(f"{server_url}/api/state").json()
    return state["pinned"] == [0], f"Pinned on {state['today']}: {state['pinned']}"
