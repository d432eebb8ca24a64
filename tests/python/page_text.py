"""Reads the data of an explorer's page, which is compressed as explore/pack.hpp describes."""


def text_of(page):
    packed = page.html.partition('<script id="data" type="text/plain">')[2].partition("</script>")[
        0
    ]
    characters, text = iter(packed), []

    def number():
        digit = ord(next(characters, "?")) - ord("?")
        return digit - 32 + 32 * number() if digit >= 32 else digit

    while characters.__length_hint__():
        text += [next(characters) for _ in range(number())]
        length, distance = number(), number()
        for _ in range(length):
            text.append(text[-distance])
    return "".join(text)
