import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontology.syntax import inline, markdown

MARKUP = st.lists(
    st.sampled_from(
        [*"#`*_[]()<>|!\n\\-= a\0&", "```", "\n\n", "<!--", "-->", "](", "[[", "]]", "http://", "<a "]
    )
).map("".join)


def outline(body):
    return [(each.level, each.text, each.anchor) for each in markdown.scan(body).headings]


def lead(body):
    return markdown.lead(body, markdown.scan(body))


def test_headings_of_both_styles_get_the_anchors_that_github_gives():
    body = "Top\n===\n\n## A *b* `c_d`! ##\n\nSub\n---\n\n## Sub\n\n## C#\n\n### Own {#mine}\n#tag\n"
    assert outline(body) == [
        (1, "Top", "top"),
        (2, "A b c_d!", "a-b-c_d"),
        (2, "Sub", "sub"),
        (2, "Sub", "sub-1"),
        (2, "C#", "c"),
        (3, "Own", "mine"),
    ]


@pytest.mark.parametrize(
    "body",
    [
        "```sh\n# no\n```",
        "~~~\n```\n# no\n~~~",
        "````\n```\n# no\n```\n````",
        "1. step\n   ```\n   # no\n   ```",
        "<!--\n# no\n-->",
        "    # no",
        "{% highlight sh %}\n# no\n{% endhighlight %}",
        "<!-- never closed",
        "- item\n---",
        "text\n\n---",
    ],
)
def test_code_comments_and_rules_are_no_headings(body):
    assert outline(body + "\n\n# Yes") == [(1, "Yes", "yes")]


@pytest.mark.parametrize(
    "before",
    [
        "# Title",
        "Title\n=====",
        "import Tabs from '@theme/Tabs';\nimport {\n  A,\n} from 'b';",
        "<!-- a comment. -->",
        "[![Build](b.svg)](https://ci.example.com)",
        '{{< figure src="a.png" >}}',
        "{% include note.html %}",
        '<Hero title="Hi" />',
        "- a list\n  that wraps",
        "| a | b |\n|---|---|",
        "```\ncode.\n```",
        "![[Embedded.base]]",
        "{{< highlight go >}}\nfunc main() {}\n{{< /highlight >}}",
        "<style>\n.a { color: red; }\n\n</style>",
        '--8<-- "snippet.md"',
        '<h1 align="center">Tool</h1>',
    ],
)
def test_the_lead_is_the_first_sentence_of_prose(before):
    assert (
        lead(f"{before}\n\nUse **v1.2**, e.g. the [new\none](x.md). Then more.")
        == "Use v1.2, e.g. the new one."
    )


def test_plain_text_keeps_what_is_not_markup():
    assert inline.plain("`<div>` List<String> a_b_c __init__ 2 * 3 &amp; [[a|b]]") == (
        "<div> List<String> a_b_c __init__ 2 * 3 & b"
    )


def test_links_of_every_kind_are_found_outside_code():
    text = '[a](x.md "t") [b](<y z.md>) [[w#h|alias]] `[c](no.md)` [d](https://e.com) [e](#top)\n[r]: ref.md'
    assert [link[:2] for link in inline.links(text)] == [
        ("x.md", False),
        ("y z.md", False),
        ("w#h", True),
        ("ref.md", False),
    ]


@given(MARKUP)
def test_any_text_has_a_sound_structure(body):
    structure = markdown.scan(body)
    anchors = [each.anchor for each in structure.headings]
    assert len(set(anchors)) == len(anchors)
    assert all(each.offset == 0 or body[each.offset - 1] == "\n" for each in structure.headings)
    assert "\n" not in markdown.lead(body, structure)
    cleaned = inline.searchable(markdown.blanked(body, structure.comments))
    assert len(cleaned.split("\n\n")) == len(body.split("\n\n"))


def test_site_markup_stays_out_of_headings_and_does_not_hide_the_prose_below_it():
    assert outline('<h1 align="center">\n:material-rocket: Launch</h1>') == [(1, "Launch", "launch")]
    assert lead("{: .note }\nUse {{ site.name }} this.") == "Use this."
