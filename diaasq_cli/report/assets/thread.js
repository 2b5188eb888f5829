// A quotation's thread as a reply tree, with a line from its target to its aspect and on to its opinion.

const DEEPEST_INDENT = 6;

function chain(quote) {
  const step = (role, index) => {
    const [where, start, end] = quote.spans[index] ?? [];
    const post = where >= 0 && postOf(quote, where);
    const implied = {
      target: data.product[quote.row] >= 0 && `${textAt(data.productWords, quote.row)} (from the record)`,
      aspect: isInferred(quote.row) && `${aspects.get(data.aspect[quote.row]).name} (inferred)`,
    };
    const absent = implied[role] || "not stated";
    const text = post && tidy(Array.from(post.text).slice(start, end).join(""));
    const content = post ? mark(role, quote, html("bdi", {}, text)) : html("i", { class: "muted" }, absent);
    return html("li", {}, html("small", {}, role), content);
  };
  return html("ol", { class: "chain" }, ROLES.map(step));
}

/**
 * The whole thread if the page has it, or else the quoted posts with those just above them and their root.
 * A post whose parent is left out hangs from the last one shown above it, and `gap` counts those between.
 */
function postsToShow(quote, thread) {
  const near = new Set();
  for (const [index] of quote.spans.filter(Boolean)) {
    let post = postOf(quote, index);
    for (let step = 0; post; step++, post = postOf(quote, post.parent)) {
      if (step <= settings.above || post.depth === 0) near.add(post);
    }
  }
  const shown = thread.posts.length === thread.size ? thread.posts : thread.posts.filter((post) => near.has(post));
  return shown.map((post) => {
    let parent = postOf(quote, post.parent);
    while (parent && !shown.includes(parent)) parent = postOf(quote, parent.parent);
    return { ...post, parent: parent?.index ?? null, gap: parent ? post.depth - parent.depth - 1 : 0 };
  });
}

function replies(posts, quote, parent, depth) {
  const item = (post) => {
    const quoted = quote.spans.some((span) => span?.[0] === post.index);
    const unindented = depth > DEEPEST_INDENT && !post.gap;
    const byline = html(
      "p",
      { class: "byline" },
      html("b", {}, speakerOf(post.speaker)),
      html("span", {}, `#${post.index}`),
      unindented && html("span", {}, "to ", speakerOf(parent.speaker)),
      post.time && html("time", {}, day(post.time)),
    );
    const text = html("p", { class: "text", dir: "auto" }, marked(post, quote));
    return html(
      "li",
      {},
      post.gap > 0 && html("p", { class: "gap muted" }, `${counted(post.gap, "post")} in between`),
      html("article", { class: quoted ? "post quoted" : "post", id: `post-${post.index}`, tabindex: -1 }, byline, text),
      replies(posts, quote, post, depth + 1),
    );
  };
  const children = posts.filter((post) => post.parent === (parent?.index ?? null));
  const look = depth > 0 && depth <= DEEPEST_INDENT ? "replies indented" : "replies";
  return children.length > 0 && html("ol", { class: look }, children.map(item));
}

/** An SVG path through right-angled points, with its corners rounded. */
function rounded(points) {
  const towards = ([x, y], [toX, toY]) => {
    const share = Math.min(0.5, 6 / (Math.hypot(toX - x, toY - y) || 1));
    return [x + (toX - x) * share, y + (toY - y) * share];
  };
  const corner = (point, index) =>
    `L${towards(point, points[index])} Q${point} ${towards(point, points[index + 2])}`;
  return `M${points[0]} ${points.slice(1, -1).map(corner).join(" ")} L${points.at(-1)}`;
}

/** An arrow between two boxes. It runs between the lines and down the margin, so it crosses no word. */
function arrow(from, to, margin) {
  const descends = to.top >= from.bottom;
  const side = descends ? -1 : 1;
  const [fromX, toX] = [from.left + 0.7 * from.width, to.left + 0.3 * to.width];
  const tip = descends ? to.top : to.bottom;
  const [leave, arrive] = [from.bottom + 6, tip + 8 * side];
  const between =
    Math.abs(leave - arrive) < 12
      ? [[fromX, arrive]]
      : [[fromX, leave], [margin, leave], [margin, arrive]];
  return [
    svg("path", { class: "wire", d: rounded([[fromX, from.bottom], ...between, [toX, arrive], [toX, tip + side]]) }),
    svg("path", { class: "tip", d: `M${toX},${tip - side} l3.5,${5.5 * side} h-7 z` }),
  ];
}

function drawLinks(tree) {
  const frame = tree.getBoundingClientRect();
  const boxes = ROLES.flatMap((role) => [...(tree.querySelector(`mark.${role}`)?.getClientRects() ?? [])].slice(-1))
    .map((box) => new DOMRect(box.x - frame.x, box.y - frame.y, box.width, box.height));
  const arrows = boxes.slice(1).flatMap((box, lane) => arrow(boxes[lane], box, frame.width - 4 - 8 * lane));
  tree.querySelector(".links").replaceChildren(...arrows);
}

const linkKeeper = new ResizeObserver((entries) => entries.forEach((entry) => drawLinks(entry.target)));

/** What the thread concluded. Each statement's posts follow it, and lead to those that are shown below. */
function digestView(statements, posts) {
  const cite = (index) =>
    posts.some((post) => post.index === index)
      ? html("button", { type: "button", class: "link", onclick: () => byId(`post-${index}`).focus() }, `#${index}`)
      : html("span", {}, `#${index}`);
  const item = ([text, cited, more]) =>
    html(
      "li",
      { dir: "auto" },
      text,
      html("span", { class: "cited muted" }, cited.map(cite), more > 0 && `and ${number(more)} more`),
    );
  return html("div", { class: "digest" }, html("h3", {}, "Digest"), html("ol", {}, statements.map(item)));
}

/** The panel's content for a quotation's thread. */
function threadView(quote) {
  const thread = data.threads[quote.thread];
  const confidence = data.confidence[quote.row] / 100;
  const links = svg("svg", { class: "links", "aria-hidden": true });
  const posts = postsToShow(quote, thread);
  const tree = html("div", { class: "tree" }, replies(posts, quote, null, 0), links);
  linkKeeper.disconnect();
  linkKeeper.observe(tree);
  const size = `${posts.length === thread.size ? "" : `${posts.length} of its `}${counted(thread.size, "post")}`;
  return [
    chain(quote),
    html(
      "p",
      { class: "byline" },
      verdict(quote.row),
      confidence >= 0 && html("span", {}, `confidence ${confidence.toFixed(2)}`),
      html("span", {}, "thread ", html("bdi", {}, thread.id), `, ${size}`),
    ),
    thread.summary &&
      html("div", { class: "summary" }, html("h3", {}, "Summary"), html("p", { dir: "auto" }, thread.summary)),
    thread.digest.length > 0 && digestView(thread.digest, posts),
    tree,
  ];
}

function verdict(row) {
  const { tone, label } = POLARITIES.get(data.sign[row]);
  return html("span", { class: `verdict ${tone}` }, label);
}
