"""Themes: the markup of posts and of a listing's rows, as format strings."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    """`w` holds the language's labels; pages.py supplies the other fields."""

    post: str
    posts: str
    row: str
    rows: str
    # For a thread's first post, which then stands before the list of replies.
    opening: str | None = None
    # Wraps the replies that a post holds in its {children}.
    children: str | None = None
    quote: str = "<blockquote><cite>{wrote}</cite>{text}</blockquote>"
    signature: str = '<div class="signature">{}</div>'
    edited: str = '<p class="lastedit"><em>{}</em></p>'
    advert: str = '<div class="promo">{}</div>'
    paragraph: str = "<p>{}</p>"


TABLES = Layout(
    post='<table class="tborder" id="post{id}" width="100%"><tr><td class="thead">'
    '<a name="post{id}"></a>{date}</td><td class="thead" align="right">'
    '#<a href="{permalink}">{number}</a></td></tr><tr valign="top"><td class="alt2" width="175">'
    '<a class="bigusername" href="{member}">{author}</a><div class="smallfont">'
    "<div>{w[joined]}: {joined}</div><div>{w[posts]}: {count}</div></div></td>"
    '<td class="alt1"><div id="post_message_{id}">{quote}{text}</div>{signature}{edited}</td></tr>'
    '<tr><td class="alt2"></td><td class="alt1"><a href="{action}">{w[quote]}</a></td></tr>'
    "</table>",
    posts='<div id="posts">{}</div>',
    row='<tr><td class="alt1">{sticky} <a href="{url}" id="thread_title_{id}">{title}</a> {pages}'
    '<div class="smallfont"><a href="{member}">{author}</a></div></td><td class="alt2">{date} '
    '<a href="{last_member}">{last_author}</a> <a href="{last_url}">&raquo;</a></td>'
    '<td class="alt1">{replies}</td><td class="alt2">{views}</td></tr>',
    rows='<table class="tborder" id="threadslist">{}</table>',
    quote='<div style="margin:5px 20px"><table><tr><td class="alt2 quote"><div>{wrote}</div>'
    '<div style="font-style:italic">{text}</div></td></tr></table></div>',
    signature="<div>__________________<br>{}</div>",
    advert='<table class="tborder" width="100%"><tr><td class="thead">&nbsp;</td></tr>'
    '<tr><td class="alt1"><div>{}</div></td></tr></table>',
    paragraph="{}<br>",
)
ARTICLES = Layout(
    post='<article class="message message--post" id="post-{id}"><div class="message-user">'
    '<h4><a class="username" href="{member}">{author}</a></h4><dl><dt>{w[joined]}</dt>'
    "<dd>{joined}</dd></dl><dl><dt>{w[posts]}</dt><dd>{count}</dd></dl></div>"
    '<div class="message-main"><header><a href="{permalink}">{date}</a> '
    '<a href="{permalink}">#{number}</a></header><div class="message-body">{quote}{text}</div>'
    '{edited}{signature}<footer><a href="{action}" rel="nofollow">{w[reply]}</a></footer></div>'
    "</article>",
    posts='<div class="block-body">{}</div>',
    row='<div class="structItem"><div class="structItem-title">{sticky} <a href="{url}">{title}</a>'
    '</div><div class="structItem-minor"><a href="{member}">{author}</a> {pages}</div>'
    "<dl><dt>{w[reply]}</dt><dd>{replies}</dd><dt>{w[views]}</dt><dd>{views}</dd></dl>"
    '<div class="structItem-latest"><a href="{last_url}">{date}</a> '
    '<a href="{last_member}">{last_author}</a></div></div>',
    rows='<div class="structItemContainer">{}</div>',
    signature='<aside class="message-signature">{}</aside>',
)
LISTS = Layout(
    post='<li class="{parity}" data-pid="{id}"><div class="head"><a href="{member}">{author}</a> '
    '<a class="permalink" href="{permalink}">{date}</a></div><div class="content">{quote}{text}'
    '</div>{signature}{edited}<div class="tools"><a href="{action}">{w[quote]}</a> '
    "<span>{w[posts]} {count}</span></div></li>",
    posts='<ul class="posts">{}</ul>',
    row='<li class="row"><h3><a href="{url}">{title}</a></h3>{sticky} <small>'
    '<a href="{member}">{author}</a></small> <span class="stat">{replies} {w[posts]}</span> '
    '<span class="stat">{views} {w[views]}</span> <a href="{last_url}">{date}</a></li>',
    rows='<ul class="topic-list">{}</ul>',
    advert='<li class="odd"><div class="content">{}</div></li>',
)
DIVS = Layout(
    post='<div id="p{id}" class="blockpost row{parity}"><h2><span class="conr">#{number}</span> '
    '<a href="{permalink}">{date}</a></h2><div class="box"><div class="postleft"><dl><dt><strong>'
    '<a href="{member}">{author}</a></strong></dt><dd>{w[joined]}: {joined}</dd>'
    '<dd>{w[posts]}: {count}</dd></dl></div><div class="postright"><h3>{title}</h3>'
    '<div class="postmsg">{quote}{text}{edited}</div>{signature}</div>'
    '<div class="postfoot"><a href="{action}">{w[quote]}</a></div></div></div>',
    posts="{}",
    row=TABLES.row,
    rows='<div class="blocktable"><table><tbody>{}</tbody></table></div>',
    quote='<div class="quotebox"><cite>{wrote}</cite><blockquote>{text}</blockquote></div>',
    signature='<div class="postsignature postmsg"><hr>{}</div>',
)
OPENING_APART = Layout(
    opening='<div class="box"><div class="header"><small class="gray"><a href="{member}">{author}'
    '</a> · {date} · {count} {w[views]}</small></div><div class="cell">'
    '<div class="topic_content">{text}</div></div></div>',
    post='<div id="r_{id}" class="cell"><table><tr><td width="48"></td><td><span class="no">'
    '{number}</span> <strong><a href="{member}" class="dark">{author}</a></strong> '
    '<span class="ago">{date}</span> <a href="{action}">♥</a>'
    '<div class="reply_content">{quote}{text}</div></td></tr></table></div>',
    posts='<div class="box">{}</div>',
    row='<div class="cell item"><span class="item_title"><a href="{url}#reply{replies}">{title}</a>'
    '</span><br><span class="topic_info"><a href="{member}">{author}</a> • {date} • '
    '<a href="{last_member}">{last_author}</a></span> '
    '<a href="{url}#reply{replies}" class="count">{replies}</a></div>',
    rows='<div class="box">{}</div>',
    paragraph="{}<br>",
)
THREADED = Layout(
    opening='<section class="lead-topic" id="post-{id}"><p class="byline"><a href="{member}">'
    '{author}</a> {date}</p><div class="topic-content">{text}{edited}</div></section>',
    post='<li><div class="reply" id="post-{id}"><div class="reply-meta"><span>{date}</span> '
    '<a href="{action}">{w[reply]}</a> <a href="{permalink}">#{id}</a></div>'
    '<div class="reply-author"><a href="{member}">{author}</a></div>'
    '<div class="reply-content">{quote}{text}{edited}</div></div>{children}</li>',
    posts='<ol class="replies">{}</ol>',
    children='<ol class="threaded-replies">{}</ol>',
    row=LISTS.row,
    rows='<ul class="topics">{}</ul>',
)
