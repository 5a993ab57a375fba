"""Debian's Roundcube in headless Chromium."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

from athenad.demo.server import free_port, listening
from tests.support.servers import Unavailable

ROUNDCUBE = Path("/var/lib/roundcube")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
)


class Webmail:
    def __init__(self, browser, url):
        self.browser, self.url = browser, url

    def wait(self, condition):
        return WebDriverWait(self.browser, 60, 0.05, [StaleElementReferenceException]).until(lambda _: condition())

    def find(self, selector, text=""):
        return self.wait(
            lambda: next((e for e in self.browser.find_elements(By.CSS_SELECTOR, selector) if text in e.text), None)
        )

    def settle(self):
        self.wait(lambda: self.browser.execute_script("return !!window.rcmail && !rcmail.busy && !jQuery.active"))

    def log_in(self, user, password):
        self.browser.get(self.url)
        self.find("#rcmloginuser").send_keys(user)
        self.find("#rcmloginpwd").send_keys(password + "\n")
        self.find("#messagelist")

    def open_folder(self, name):
        self.browser.get(f"{self.url}?_task=mail&_mbox={name}")
        self.settle()

    def row(self, text):
        """One that is not struck out."""
        return self.find("#messagelist tbody tr:not(.deleted)", text)

    def show(self, text):
        """Roundcube ignores commands until the preview has loaded."""
        row = self.row(text)
        if "selected" not in row.get_attribute("class").split():  # a second click could make a double click
            row.click()
        preview = "return document.getElementById('messagecontframe').contentDocument"
        self.wait(lambda: self.browser.execute_script(f"{preview}.querySelector('#messagebody') != null"))
        self.wait(lambda: self.browser.execute_script(f"{preview}.readyState == 'complete'"))
        self.settle()

    def wait_for_row(self, folder, text):
        """Reloads until it is there."""
        self.wait(lambda: self.open_folder(folder) or any(text in row for row in self.texts("#messagelist tbody tr")))

    def texts(self, selector):
        return [element.text for element in self.browser.find_elements(By.CSS_SELECTOR, selector)]

    def folders(self):
        script = "return Object.keys(rcmail.env.mailboxes)"
        return set(self.browser.execute_script(script))

    def preview(self, selector="#messagebody"):
        return self.browser.execute_script(
            "return document.getElementById('messagecontframe').contentDocument.querySelector(arguments[0]).innerText",
            selector,
        )

    def star(self, text):
        self.show(text)
        self.find("a.markmessage").click()
        self.find("#markmessage-menu a.flag", "flagged").click()
        self.settle()

    def drag(self, text, folder):
        row, target = self.row(text), self.find(f"#mailboxlist a[rel='{folder}']")
        ActionChains(self.browser).click_and_hold(row).move_by_offset(-9, 0).move_to_element(target).release().perform()
        self.settle()

    def search(self, text):
        """The rows that it finds in all folders."""
        self.open_folder("INBOX")
        self.browser.execute_script("rcmail.env.search_scope = 'all'; jQuery('#s_scope').val('all')")
        self.find("#mailsearchform").send_keys(text + "\n")
        self.wait(lambda: self.browser.execute_script("return !!rcmail.env.search_request"))
        self.settle()
        return self.texts("#messagelist tbody tr")

    def follow_link(self):
        """The first in the preview."""
        preview = "document.getElementById('messagecontframe').contentDocument"
        self.browser.execute_script(f"{preview}.querySelector('#messagebody a').click()")
        self.browser.execute_script(f"{preview}.querySelector('#mailto-menu a.compose').click()")
        self.find("#compose-subject")

    def field(self, name):
        return self.browser.find_element(By.NAME, name).get_attribute("value")

    def listed(self):
        """The UIDs in the list, which nothing refreshes."""
        return sorted(map(int, self.browser.execute_script("return Object.keys(rcmail.message_list.rows)")))

    def star_in_list(self, uid):
        row = self.browser.execute_script("return rcmail.message_list.rows[arguments[0]].obj", uid)
        flag = row.find_element(By.CSS_SELECTOR, "[id^=flagicn]")
        self.browser.execute_script("arguments[0].click()", flag)  # it has no size until the pointer is over it
        self.wait(lambda: "flagged" in row.get_attribute("class").split())
        self.settle()


@contextmanager
def webmail(imap_port, size=(1250, 760)):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver and shutil.which("php") and ROUNDCUBE.exists()):
        raise Unavailable("needs Debian's roundcube-core, roundcube-sqlite3, php-cli, chromium and chromium-driver")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        shutil.copy("/etc/roundcube/defaults.inc.php", directory)
        Path(directory, "config.inc.php").write_text(f"""<?php $config = [
            'db_dsnw' => 'sqlite:///{directory}/db.sqlite', 'imap_host' => '127.0.0.1:{imap_port}',
            'imap_auth_type' => 'IMAP', 'log_dir' => '{directory}', 'temp_dir' => '{directory}',
            'des_key' => '{os.urandom(12).hex()}', 'plugins' => [], 'skin' => 'elastic', 'language' => 'en_US',
            'refresh_interval' => 0, 'mail_pagesize' => 300, 'max_pagesize' => 300,
        ];""")
        options, port = webdriver.ChromeOptions(), free_port()
        options.binary_location = chromium
        for flag in [*FLAGS.split(), f"--user-data-dir={directory}/profile", *["--no-sandbox"] * (os.geteuid() == 0)]:
            options.add_argument(flag)
        php = ["env", f"ROUNDCUBE_CONFIG_DIR={directory}", "php", "-S", f"127.0.0.1:{port}", "-t", str(ROUNDCUBE)]
        with listening(php, port), webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
            browser.set_window_size(*size)
            yield Webmail(browser, f"http://127.0.0.1:{port}/")
