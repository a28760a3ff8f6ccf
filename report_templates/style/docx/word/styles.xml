<?xml version="1.0" encoding="UTF-8"?>
<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
  <w:docDefaults>
    <w:rPrDefault><w:rPr><w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:cs="Arial"/><w:sz w:val="18"/><w:lang w:val="en-GB"/></w:rPr></w:rPrDefault>
  </w:docDefaults>
  <w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/></w:style>
  <w:style w:type="paragraph" w:styleId="BodyText"><w:name w:val="Body Text"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:spacing w:before="100" w:after="100"/></w:pPr>
  </w:style>
  <w:style w:type="paragraph" w:styleId="FirstParagraph"><w:name w:val="First Paragraph"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:spacing w:before="100" w:after="100"/></w:pPr>
  </w:style>
  <w:style w:type="paragraph" w:styleId="Compact"><w:name w:val="Compact"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:spacing w:before="40" w:after="40"/></w:pPr>
    <w:rPr><w:sz w:val="17"/></w:rPr>
  </w:style>
  <w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:keepNext/><w:spacing w:before="0" w:after="100"/><w:outlineLvl w:val="0"/></w:pPr>
    <w:rPr><w:b/><w:color w:val="17456E"/><w:sz w:val="34"/></w:rPr>
  </w:style>
  <w:style w:type="paragraph" w:styleId="Heading2"><w:name w:val="heading 2"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:keepNext/><w:spacing w:before="280" w:after="100"/><w:outlineLvl w:val="1"/></w:pPr>
    <w:rPr><w:b/><w:color w:val="17456E"/><w:sz w:val="24"/></w:rPr>
  </w:style>
  <w:style w:type="paragraph" w:styleId="Heading3"><w:name w:val="heading 3"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:keepNext/><w:spacing w:before="220" w:after="100"/><w:outlineLvl w:val="2"/></w:pPr>
    <w:rPr><w:b/><w:color w:val="17456E"/><w:sz w:val="20"/></w:rPr>
  </w:style>
  <w:style w:type="paragraph" w:styleId="Note"><w:name w:val="Note"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:spacing w:before="80" w:after="80"/></w:pPr>
    <w:rPr><w:color w:val="525D6B"/><w:sz w:val="16"/></w:rPr>
  </w:style>
  <w:style w:type="paragraph" w:styleId="Verdict"><w:name w:val="Verdict"/><w:basedOn w:val="Normal"/>
    <w:pPr><w:pBdr><w:left w:val="single" w:sz="24" w:space="8" w:color="17456E"/></w:pBdr><w:shd w:val="clear" w:color="auto" w:fill="EDF1F5"/><w:spacing w:before="140" w:after="140"/><w:ind w:left="200"/></w:pPr>
    <w:rPr><w:sz w:val="21"/></w:rPr>
  </w:style>
  <w:style w:type="character" w:customStyle="1" w:styleId="Markgood"><w:name w:val="Mark good"/><w:rPr><w:b/><w:color w:val="0B6345"/></w:rPr></w:style>
  <w:style w:type="character" w:customStyle="1" w:styleId="Markdoubt"><w:name w:val="Mark doubt"/><w:rPr><w:b/><w:color w:val="8A5200"/></w:rPr></w:style>
  <w:style w:type="character" w:customStyle="1" w:styleId="Markbad"><w:name w:val="Mark bad"/><w:rPr><w:b/><w:color w:val="A8231B"/></w:rPr></w:style>
  <w:style w:type="character" w:customStyle="1" w:styleId="Markneutral"><w:name w:val="Mark neutral"/><w:rPr><w:b/><w:color w:val="525D6B"/></w:rPr></w:style>
  <w:style w:type="character" w:customStyle="1" w:styleId="Markdetail"><w:name w:val="Mark detail"/><w:rPr><w:color w:val="525D6B"/><w:sz w:val="15"/></w:rPr></w:style>
  <w:style w:type="table" w:default="1" w:styleId="Table"><w:name w:val="Table"/>
    <w:tblPr>
      <w:tblBorders><w:bottom w:val="single" w:sz="4" w:color="C9D0D8"/><w:insideH w:val="single" w:sz="4" w:color="C9D0D8"/></w:tblBorders>
      <w:tblCellMar><w:left w:w="80" w:type="dxa"/><w:right w:w="80" w:type="dxa"/></w:tblCellMar>
    </w:tblPr>
    <w:tblStylePr w:type="firstRow">
      <w:rPr><w:b/><w:color w:val="17456E"/></w:rPr>
      <w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="EDF1F5"/><w:vAlign w:val="bottom"/></w:tcPr>
    </w:tblStylePr>
  </w:style>
</w:styles>
