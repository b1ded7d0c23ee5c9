"""Using the app's widgets in a browser.

Waiting is by `wait_for`, since `expect` describes the whole page each time that it looks and is not yet met.
"""

import re


def settle(page):
    page.locator("[data-test-script-state=notRunning]").wait_for(state="attached")


def choose(page, label, option):
    settle(page)
    box = page.get_by_role("combobox", name=re.compile(f"^{label}$"))
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).click()


def press(page, name):
    settle(page)
    page.get_by_role("button", name=name, exact=True).first.click()


def labels(result):
    return [row.label for row in result.completions]


def drawn(page, part):
    """What vis-network itself holds, once it has a canvas."""
    frame = page.locator(".frame").last
    frame.locator("canvas").wait_for()
    return frame.evaluate(f"frame => frame.network.body.data.{part}.get()")


def click_node(page, key):
    _click_canvas(page, "key => network.getPosition(key)", key)


def click_edge(page, action):
    """Somewhere along the line whose click asks for this, where no other line or node is in the way."""
    finder = """action => {
      const asksForIt = edge => JSON.stringify(edge.click) === JSON.stringify(action);
      const { id } = network.body.data.edges.get().find(asksForIt), line = network.body.edges[id].edgeType;
      return [0.5, 0.4, 0.6, 0.3, 0.7].map(along => line.getPoint(along)).find(point => {
        const onScreen = network.canvasToDOM(point);
        return network.getEdgeAt(onScreen) === id && network.getNodeAt(onScreen) === undefined;
      });
    }"""
    _click_canvas(page, finder, action)


def places(page):
    """Where on the page each node is."""
    drawn(page, "nodes")
    return page.locator(".frame").evaluate(
        """frame => Object.fromEntries(Object.entries(frame.network.getPositions()).map(([key, point]) => {
          const { x, y } = frame.network.canvasToDOM(point), corner = frame.getBoundingClientRect();
          return [key, [Math.round(corner.x + x), Math.round(corner.y + y)]];
        }))"""
    )


def _click_canvas(page, finder, argument):
    settle(page)
    drawn(page, "nodes")
    frame = page.locator(".frame")
    script = f"({{ network }}, argument) => network.canvasToDOM(({finder})(argument))"
    frame.click(position=frame.evaluate(script, argument))


def painted_texts(page):
    """Each text on the figure's canvas, with the places where its centre and its ends are really painted."""
    return page.locator(".frame").last.evaluate(
        """frame => {
          const context = frame.querySelector("canvas").getContext("2d"), painted = [];
          context.fillText = (text, left, y) => {
            const [start, centre, end] = [0, 0.5, 1].map(along => {
              const point = { x: left + along * context.measureText(text).width, y };
              return frame.network.DOMtoCanvas(context.getTransform().transformPoint(point));
            });
            painted.push({ text, ...centre, ends: [start, end] });
          };
          frame.network.redraw();
          delete context.fillText;
          return painted;
        }"""
    )


def open_tab(page, name):
    settle(page)
    page.get_by_role("tab", name=name).click()


def downloaded(page, button):
    with page.expect_download() as download:
        press(page, button)
    return download.value.path()


def sign_in(page, name, password):
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()


def ready(page):
    """The review card, for the next key."""
    page.locator(".card[aria-busy=false]").wait_for()
    settle(page)


def key(page, name):
    """As a person would, having read the card."""
    ready(page)
    page.wait_for_timeout(300)
    page.keyboard.press(name)
    ready(page)


def squeezed(page):
    """The words that break across lines, and those that the page or the review card cuts off at its side."""
    return page.get_by_test_id("stMain").evaluate(
        """main => {
          const found = [], range = document.createRange();
          const visit = node => {
            if (node.nodeType !== Node.TEXT_NODE) return (node.shadowRoot ?? node).childNodes.forEach(visit);
            const parent = node.parentElement, scrolling = "svg, canvas, [role=tablist], [role=radiogroup]";
            if (!parent?.checkVisibility() || parent.closest(scrolling)) return;
            const edge = (parent.closest(".card") ?? main).getBoundingClientRect().right;
            for (const word of node.data.matchAll(/[A-Za-z]{2,}/g)) {
              range.setStart(node, word.index);
              range.setEnd(node, word.index + word[0].length);
              const boxes = [...range.getClientRects()];
              if (boxes.some(box => box.top !== boxes[0].top || box.right > edge)) found.push(word[0]);
            }
          };
          visit(main);
          return found;
        }"""
    )
