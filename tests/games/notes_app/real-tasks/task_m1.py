import requests


def verify(server_url):
    return requests.get(f"{server_url}/api/state").json()["notes"][1] == "eggs", "Second note."
