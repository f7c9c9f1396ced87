document.getElementById("tick-all")?.addEventListener("change", (event) => {
    for (const box of document.querySelectorAll("[name=_selected_action]")) box.checked = event.target.checked;
});
