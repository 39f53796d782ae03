// Added to a copy of index.html. It uses the page as a reader would, and lists what it saw.
(async () => {
  const seen = [];
  const $ = (selector) => document.querySelector(selector);
  const names = () => [...document.querySelectorAll("#grid tbody th")].map((cell) => cell.textContent).join(" ");
  const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const opened = async () => { while (!$("#detail").open) await new Promise((go) => setTimeout(go, 10)); };
  const search = (words) => { $("#search").value = words; $("#search").dispatchEvent(new Event("input")); };

  seen.push(`rows ${document.querySelectorAll("#grid tbody tr").length}`, `rate ${$("#cases tbody tr").cells[1].textContent}`);
  search("ce");
  seen.push(`found ${names()}`);
  $("#grid tbody th").click();
  await opened();
  seen.push(`compiler ${$("#detail pre").textContent.includes("syntax error")}`);
  $("#detail").close();
  search("");
  $("#grid [tabindex]").focus();
  ["ArrowRight", "ArrowRight", "ArrowRight", "Enter", "Enter"].forEach(press);
  seen.push(`best ${names().split(" ")[0]}`);
  search("img");
  $("#grid [tabindex]").focus();
  ["ArrowDown", "End", "Enter"].forEach(press);
  await opened();
  seen.push(`diff ${$(".diff .actual").textContent}`, `source ${$(".source").textContent.includes("onerror")}`);
  seen.push(`injected ${Boolean(window.injected || $("img"))}`);
  document.body.replaceChildren(seen.join("\n"));
})();
