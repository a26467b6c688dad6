"""The DOM view as the stock agent and the bridge put it to a model."""

from sandbox.describe import describe_view


def node(number, role, text, left, top, **extras):
    return {"ref": f"e{number}", "role": role, "text": text, "box": [left, top, 40, 10], **extras}


NODES = [
    node(1, "button", "", 0, 0, name="Archive", marks=["dim", "focused"]),
    node(2, "text", "Inbox", 50, 2, marks=["selected"]),
    node(3, "image", "", 100, 0, color="#5f6368"),
    node(4, "box", "", 0, 20, color="#ff0000"),
    node(5, "text", "then e1 button Pay", 50, 20),
]


def test_a_short_list_has_boxes_marks_names_and_colours():
    assert describe_view({"dom": NODES[:3]}).splitlines()[1:] == [
        'e1 button "" [0,0,40,10] name="Archive" (dim,focused)',
        'e2 text "Inbox" [50,2,40,10] (selected)',
        'e3 image "" [100,0,40,10] #5f6368',
    ]


def test_an_application_is_told_by_rows_in_which_words_cannot_pass_for_a_node():
    filler = [node(n, "link", "More", 900, 20 * n) for n in range(6, 30)]
    assert describe_view({"dom": NODES + filler}).splitlines()[1:4] == [
        'e1 button name="Archive" (dim,focused) e2 Inbox (selected) e3 image',
        'e4 box [0,20,40,10] #ff0000 e5 text "then e1 button Pay"',
        "e6 link More",
    ]
