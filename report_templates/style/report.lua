-- Hands the divs and spans whose class starts with "mc-" to the style of each format.
-- Typst and HTML are written out here, early: Quarto's own passes over every word are most of its run time.

local function kind_of(element)
  return (element.classes[1] or ""):match("^mc%-([%w-]+)$")
end

local function widths_of(div, grid)
  local widths = pandoc.List()
  for share in (div.attributes.widths or ""):gmatch("[%d.]+") do widths:insert(tonumber(share)) end
  while #widths < #grid.colspecs do widths:insert(1) end
  return widths
end

local function rows_of(grid)
  return grid.bodies[1] and grid.bodies[1].body or {}
end

local function sole_table(div)
  return #div.content == 1 and div.content[1].t == "Table" and div.content[1] or nil
end

-- Pandoc reads a picture alone in its paragraph as a figure, and would print its description.
local function logo_of(div)
  local logo
  if kind_of(div) == "logo" then div:walk({ Image = function(image) logo = image end }) end
  return logo
end

-- Typst. Text goes in as string literals, so none of it is read as markup or as a shortcode.

local LONG_WORD = 14
local ALIGNS = { AlignRight = "right", AlignCenter = "center" }

local function literal(text)
  return '"' .. text:gsub('[\\"{]', { ["\\"] = "\\\\", ['"'] = '\\"', ["{"] = "\\u{7b}" }) .. '"'
end

local function inline(code) return pandoc.RawInline("typst", code) end
local function block(code) return pandoc.RawBlock("typst", code) end

local typst_inlines = {
  Str = function(word)
    if utf8.len(word.text) > LONG_WORD then return inline("#long-word(" .. literal(word.text) .. ");") end
    if word.text:find("%A") then return inline("#" .. literal(word.text) .. ";") end
  end,
  Span = function(span)
    local kind = kind_of(span)
    if kind then return { inline('#styled("' .. kind .. '")[') } .. span.content .. { inline("];") } end
  end,
}

local function typst_picture(image)
  local alt = pandoc.utils.stringify(image.caption)
  return inline(("#picture(%s, %s, %s);"):format(literal(image.src), literal(alt), image.attributes.width or "6in"))
end

local function typst_table(div, grid)
  local aligns = pandoc.List(grid.colspecs):map(function(spec) return ALIGNS[spec[1]] or "left" end)
  local parts = pandoc.Inlines({ inline(('#data-table("%s", (%s,), (%s,), '):format(
    kind_of(div), table.concat(widths_of(div, grid), ","), table.concat(aligns, ","))) })
  local function add(row, after)
    parts:insert(inline("("))
    for _, cell in ipairs(row.cells) do
      parts:insert(inline("["))
      parts:extend(pandoc.utils.blocks_to_inlines(cell.contents))
      parts:insert(inline("],"))
    end
    parts:insert(inline(")," .. after))
  end
  add(grid.head.rows[1], "(")
  for _, row in ipairs(rows_of(grid)) do add(row, "\n") end
  parts:insert(inline("))"))
  return block(pandoc.write(pandoc.Pandoc({ pandoc.Plain(parts) }), "typst", { wrap_text = "none" }))
end

local function typst_div(div)
  local kind, grid = kind_of(div), sole_table(div)
  if not kind then return nil end
  if grid then return typst_table(div, grid) end
  if kind == "own" then
    div = div:walk({ Table = function(own) return typst_table(div, own) end })
  end
  return { block('#styled("' .. kind .. '")[') } .. div.content .. { block("]") }
end

local function to_typst(document)
  local function pictures(div)
    local logo = logo_of(div)
    if logo then
      return block(("#logo(%s, %s)"):format(literal(logo.src), literal(pandoc.utils.stringify(logo.caption))))
    end
    if kind_of(div) == "figure" then return div:walk({ Image = typst_picture }) end
  end
  document.blocks = document.blocks:walk({ Div = pictures }):walk(typst_inlines):walk({ Div = typst_div })
  if os.getenv("MCREPORT_MARK_FIELDS") then document.blocks:insert(1, block("#mark-fields.update(true)")) end
  document.blocks = { block(pandoc.write(pandoc.Pandoc(document.blocks), "typst", { wrap_text = "none" })) }
  return document
end

-- HTML. Each cell carries its column's name, which a narrow screen shows beside it.

local function html_div(div)
  local logo = logo_of(div)
  if logo then
    local html = pandoc.write(pandoc.Pandoc({ pandoc.Plain({ logo }) }), "html", { wrap_text = "none" })
    return pandoc.Div(pandoc.RawBlock("html", (html:gsub("{", "&#123;"))), div.attr)
  end
  if kind_of(div) == "fold" then
    local heading = pandoc.write(pandoc.Pandoc({ pandoc.Plain(div.content:remove(1).content) }), "html", { wrap_text = "none" })
    div.content:insert(1, pandoc.RawBlock("html", "<details><summary><h3>" .. heading:gsub("{", "&#123;") .. "</h3></summary>"))
    div.content:insert(pandoc.RawBlock("html", "</details>"))
    return div
  end
  local grid = kind_of(div) and sole_table(div)
  if not grid then return nil end
  local head = grid.head.rows[1].cells
  for _, row in ipairs(rows_of(grid)) do
    for column, cell in ipairs(row.cells) do
      cell.attr = { ["data-label"] = pandoc.utils.stringify(head[column].contents) }
    end
  end
  grid.colspecs = pandoc.List(grid.colspecs):map(function(spec) return { spec[1] } end)
  local html = pandoc.write(pandoc.Pandoc({ grid }), "html", { wrap_text = "none" })
  return pandoc.Div(pandoc.RawBlock("html", html), { class = div.classes[1] })
end

local function to_html(document)
  local html = pandoc.write(pandoc.Pandoc(document.blocks), "html", { wrap_text = "none" })
  document.blocks = { pandoc.RawBlock("html", (html:gsub("{", "&#123;"))) }
  return document
end

-- DOCX. The styles are those of reference.docx.

local function docx_div(div)
  local kind, grid = kind_of(div), sole_table(div)
  if not kind then return nil end
  local logo = logo_of(div)
  if logo then
    logo.attributes.height = "14mm"
    return pandoc.Para({ logo, pandoc.Space() })
  elseif kind == "new-page" then
    return pandoc.RawBlock("openxml", '<w:p><w:r><w:br w:type="page"/></w:r></w:p>')
  elseif grid then
    local widths, total = widths_of(div, grid), 0
    for _, share in ipairs(widths) do total = total + share end
    grid.colspecs = pandoc.List(grid.colspecs):map(function(spec, at) return { spec[1], widths[at] / total } end)
    return grid
  end
  div.attributes["custom-style"] = kind:match("^verdict") and "Verdict"
    or ({ note = "Note", scope = "Note", ["fine-lead"] = "Note", ["fine-print"] = "Note", byline = "Note", figure = "Note" })[kind]
  return div
end

local function docx_span(span)
  local kind = kind_of(span)
  if not kind or kind == "whole" or kind == "interval" then return nil end
  span.attributes["custom-style"] = "Mark " .. kind
  return kind == "detail" and { pandoc.LineBreak(), span } or span
end

local function docx_image(image)
  local png = image.src:gsub("%.svg$", ".png")
  local file = io.open(png)
  if file then
    file:close()
    image.src = png
  end
  return image
end

-- Quarto reads metadata a second time, unescaped, and would expand a shortcode in a study's title.
-- So users' text is written out before then, or removed where no page template needs it.

local function html_text(text)
  return pandoc.Inlines(pandoc.RawInline("html", (text:gsub("&", "&amp;"):gsub("<", "&lt;"):gsub("{", "&#123;"))))
end

local function typst_text(text) return pandoc.Inlines(inline("#" .. literal(text))) end

local function page_text(write)
  return function(meta)
    for _, key in ipairs({ "report-title", "page-footer", "report-id" }) do
      meta[key] = write and write(pandoc.utils.stringify(meta[key] or ""))
    end
    return meta
  end
end

if quarto.doc.is_format("typst") then return { { Meta = page_text(typst_text), Pandoc = to_typst } } end
if quarto.doc.is_format("html") then return { { Meta = page_text(html_text), Div = html_div, Pandoc = to_html } } end
if quarto.doc.is_format("docx") then
  return { { Meta = page_text(), Div = docx_div, Span = docx_span, Image = docx_image } }
end
return { { Meta = page_text() } }
