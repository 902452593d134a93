"""A page that is open in a browser."""

from scratch import eventually
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select


class Page:
    def __init__(self, browser, path):
        self.browser = browser
        browser.get(f"file://{path}")

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def text(self):
        return self.browser.execute_script("return document.querySelector('main').innerText")

    def shows(self, words):
        """The view before may have the words too. A step gets its state when it is drawn."""
        eventually(lambda: self.browser.execute_script("return history.state !== null"))
        return eventually(lambda: words in self.text())

    def go(self, address, words):
        self.browser.execute_script("location.hash = arguments[0]", address)
        self.shows(words)

    def click(self, words, shown):
        self.browser.find_element(By.PARTIAL_LINK_TEXT, words).click()
        self.shows(shown)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def is_in_view(self, selector):
        script = "const top = arguments[0].getBoundingClientRect().top; return [top, innerHeight]"
        top, height = self.browser.execute_script(script, self.find(selector))
        return 0 <= top < height

    def fits(self):
        return self.browser.execute_script("return document.body.scrollWidth <= innerWidth")

    def texts(self, selector):
        return [one.text for one in self.browser.find_elements(By.CSS_SELECTOR, selector)]

    def choose(self, project):
        Select(self.find("#project")).select_by_visible_text(project)
