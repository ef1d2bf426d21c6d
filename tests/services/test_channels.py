from sentinel.services.alerts.channels import add_channel, send_test


def test_messages_are_spaced_as_their_service_asks(store, serve, monkeypatch):
    monkeypatch.setattr("apprise.plugins.custom_json.NotifyJSON.request_rate_per_sec", 3600)
    monkeypatch.setattr("apprise.url.time.sleep", (pauses := []).append)
    channel = add_channel(store, f"json://{serve(lambda _: 'ok').host}/spaced")
    assert [send_test(channel), send_test(channel)] == [None, None]
    assert max(pauses) > 3000
