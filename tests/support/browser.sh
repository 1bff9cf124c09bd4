# shellcheck shell=bash
# Headless Chromium with no network, driven over its DevTools pipe.  Source it after lib.sh.

# Start it, or skip the test.  Everything that it says unasked is kept in events.json.
browser_start() {
    local program target
    if ! program=$(command -v chromium || command -v chromium-browser || command -v google-chrome); then
        echo "skipped: there is no Chromium (Debian: chromium)"
        exit 77
    fi
    mkfifo to-browser from-browser
    # Its sandbox cannot start as root or in most containers, and it opens only the test's own pages.
    HOME=$PWD "$program" --headless --no-sandbox --disable-gpu --disable-dev-shm-usage --hide-scrollbars \
        --no-first-run --disable-background-networking --disable-component-update --disable-extensions \
        --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$PWD/profile" --remote-debugging-pipe \
        3<to-browser 4>from-browser >browser.log 2>&1 &
    browser=$! session=
    exec {requests}>to-browser {replies}<from-browser
    target=$(devtools Target.createTarget '{"url": "about:blank"}' | jq '{targetId, flatten: true}')
    session=$(devtools Target.attachToTarget "$target" | jq -r .sessionId)
    for domain in Page Runtime Log Network; do request $domain.enable; done
    request Emulation.setFocusEmulationEnabled '{"enabled": true}'
    request Network.emulateNetworkConditions \
        '{"offline": true, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}'
}

browser_stop() {
    printf '{"id": 2, "method": "Browser.close"}\0' >&"$requests"
    cat <&"$replies" >/dev/null
    wait "$browser"
}

# request METHOD [PARAMETERS]: leave the answer in $message.  One request is out at a time, so all can have one id.
request() {
    printf '{"id": 1, "method": "%s", "params": %s%s}\0' "$1" "${2:-"{}"}" "${session:+, \"sessionId\": \"$session\"}" \
        >&"$requests"
    while read -r -t 120 -d '' -u "$replies" message; do
        case $message in
        '{"id":1,"result"'*) return ;;
        '{"id":'* | '{"error":'*) break ;;
        *) echo "$message" >>events.json ;;
        esac
    done
    echo "Chromium did not carry out $1: $message $(tail -n 3 browser.log)" >&2
    return 1
}

# devtools METHOD [PARAMETERS]: print the result.
devtools() {
    request "$@" && jq .result <<<"$message"
}

# json_string TEXT: starting jq for this would take a third of a test's time.
json_string() {
    local text=${1//\\/\\\\}
    text=${text//\"/\\\"}
    echo "\"${text//$'\n'/\\n}\""
}

# evaluate JAVASCRIPT: print its value, or what it threw.
evaluate() {
    request Runtime.evaluate "{\"expression\": $(json_string "$1"), \"returnByValue\": true, \"awaitPromise\": true}" &&
        jq -r '.result | .exceptionDetails.exception.description // .result.value' <<<"$message"
}

# screen WIDTH HEIGHT light|dark [print]
screen() {
    request Emulation.setDeviceMetricsOverride \
        "{\"width\": $1, \"height\": $2, \"deviceScaleFactor\": 1, \"mobile\": false}"
    request Emulation.setEmulatedMedia \
        "{\"media\": \"${4:-}\", \"features\": [{\"name\": \"prefers-color-scheme\", \"value\": \"$3\"}]}"
}

# visit FILE
visit() {
    : >events.json
    request Page.navigate "$(jq -n --arg path "$(realpath "$1")" '{url: "file://\($path)"}')"
    evaluate 'new Promise((done) => document.readyState == "complete" ? done() : addEventListener("load", done))' >/dev/null
}

# point_at SELECTOR ACROSS DOWN: move the mouse to those fractions of the element's box.  The event is left in $place.
point_at() {
    place=$(evaluate "(async () => {
        const target = document.querySelector('$1');
        target.scrollIntoView({ block: 'center' });
        await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
        const box = target.getBoundingClientRect();
        return { type: 'mouseMoved', x: box.left + $2 * box.width, y: box.top + $3 * box.height };
    })()")
    request Input.dispatchMouseEvent "$place"
}

# click SELECTOR [ACROSS DOWN]: a real click of the mouse, by default in the element's middle.
click() {
    local type
    point_at "$1" "${2:-0.5}" "${3:-0.5}"
    for type in mousePressed mouseReleased; do
        request Input.dispatchMouseEvent "${place/mouseMoved\"/$type\", \"button\": \"left\", \"clickCount\": 1}"
    done
}

# press KEY...: keys by their names, such as Tab or ArrowRight.
press() {
    local key text
    local -A codes=([Tab]=9 [Enter]=13 [Escape]=27 [End]=35 [Home]=36 [ArrowLeft]=37 [ArrowUp]=38 [ArrowRight]=39 [ArrowDown]=40)
    for key; do
        text=
        [ "$key" != Enter ] || text='\r'
        request Input.dispatchKeyEvent \
            "{\"type\": \"keyDown\", \"key\": \"$key\", \"windowsVirtualKeyCode\": ${codes[$key]}, \"text\": \"$text\"}"
    done
}

# focus SELECTOR
focus() {
    evaluate "document.querySelector('$1').focus()" >/dev/null
}

# type_in SELECTOR TEXT: replace a field's text.
type_in() {
    evaluate "((field) => (field.focus(), field.select()))(document.querySelector('$1'))" >/dev/null
    request Input.insertText "{\"text\": $(json_string "$2")}"
}

# text_of SELECTOR: the texts of the elements, joined by bars.
text_of() {
    evaluate "[...document.querySelectorAll('$1')].map((each) => each.innerText).join('|').replace(/\s+/g, ' ')"
}

# The text of the box that shows values, or "hidden".
tip() {
    evaluate 'document.querySelector(".tip").hidden ? "hidden" : document.querySelector(".tip").innerText.replace(/\s+/g, " ")'
}

layout_faults() {
    # shellcheck disable=SC2154  # lib.sh sets it
    evaluate "$(<"$top/tests/support/layout_faults.js")"
}

# is_sound NAME: nothing is cut off or overlaps, on a phone or on paper; and the page asks nothing of anyone.
is_sound() {
    screen 375 700 dark
    equal "$1: it fits a phone" 375 "$(evaluate 'document.documentElement.scrollWidth')$(layout_faults)"
    screen 718 1040 light print
    equal "$1: and A4" 718 "$(evaluate 'document.documentElement.scrollWidth')$(layout_faults)"
    screen 1280 900 light
    equal "$1: no console message or request" "" "$(complaints)"
}

# Print each console message, exception and request for anything but a local file since the last visit.
complaints() {
    jq -c 'select(.method | IN("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")),
           (select(.method == "Network.requestWillBeSent").params.request.url | select(test("^(file|data):") | not))' \
        events.json
}
